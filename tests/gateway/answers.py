"""One answer in the words of each API, whole and as a stream."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

SIGNATURE = "EqQBCgIYAhIM1gbcDa9GJwZA2b3hGgxBdjrkzLoky3dl1pk"


@dataclass
class Answer:
    text: str = "Hello there, world."
    thinking: str = ""
    call: tuple[str, dict] | None = None
    tokens: tuple[int, int] | None = (100, 20)
    """In and out. None reports no usage."""
    cached: int = 0
    headers: dict = field(default_factory=dict)
    breaks_after: int | None = None
    """Events of a stream, or bytes of a whole answer."""
    stream_error: dict | None = None
    before_event: Callable[[int], object] = lambda number: None


def pieces(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def chat(answer, body):
    head = {"id": "c1", "created": 1, "model": "small-001", "system_fingerprint": "fp_1"}
    message = {"role": "assistant", "content": answer.text}
    deltas = [{"role": "assistant", "content": ""}]
    if answer.thinking:
        message["reasoning_content"] = answer.thinking
        deltas += ({"reasoning_content": piece} for piece in pieces(answer.thinking))
    deltas += ({"content": piece} for piece in pieces(answer.text))
    if answer.call:
        name, arguments = answer.call[0], json.dumps(answer.call[1])
        call = {"id": "call_1", "type": "function"}
        message["tool_calls"] = [call | {"function": {"name": name, "arguments": arguments}}]
        parts = [call | {"function": {"name": name, "arguments": ""}}]
        parts += ({"function": {"arguments": piece}} for piece in pieces(arguments))
        deltas += ({"tool_calls": [{"index": 0} | part]} for part in parts)
    end = {"index": 0, "finish_reason": "tool_calls" if answer.call else "stop"}
    whole = head | {"object": "chat.completion", "choices": [end | {"message": message}]}
    head["object"] = "chat.completion.chunk"
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    events = [head | {"choices": [choice]} for choice in (*choices, end | {"delta": {}})]
    if answer.tokens:
        whole["usage"] = {
            "prompt_tokens": answer.tokens[0],
            "completion_tokens": answer.tokens[1],
            "total_tokens": sum(answer.tokens),
            "prompt_tokens_details": {"cached_tokens": answer.cached},
            "completion_tokens_details": {"reasoning_tokens": 7 * bool(answer.thinking)},
        }
        if body.get("stream_options", {}).get("include_usage"):
            events.append(head | {"choices": [], "usage": whole["usage"]})
    return whole, [*events, "[DONE]"]


def responses(answer, body):
    whole = {"id": "r1", "object": "response", "model": "small-001", "output": []}
    whole["instructions"] = body.get("instructions")
    events = [{"type": "response.created", "response": whole | {"output": []}}]

    def add(item, empty, kind, text, part=None):
        at = {"output_index": len(whole["output"]), "item_id": item["id"]}
        at |= {"content_index": 0, "summary_index": 0}
        events.append({"type": "response.output_item.added", "item": item | empty} | at)
        if part:
            events.append({"type": "response.content_part.added", "part": part} | at)
        for piece in pieces(text):
            events.append({"type": f"response.{kind}.delta", "delta": piece, "logprobs": []} | at)
        events.append({"type": "response.output_item.done", "item": item} | at)
        whole["output"].append(item)

    if answer.thinking:
        summary = [{"type": "summary_text", "text": answer.thinking}]
        item = {"type": "reasoning", "id": "rs", "summary": summary, "encrypted_content": SIGNATURE}
        add(item, {"summary": []}, "reasoning_summary_text", answer.thinking)
    part = {"type": "output_text", "text": answer.text, "annotations": []}
    item = {"type": "message", "id": "msg", "role": "assistant", "content": [part]}
    add(item, {"content": []}, "output_text", answer.text, part | {"text": ""})
    if answer.call:
        name, arguments = answer.call[0], json.dumps(answer.call[1])
        item = {"type": "function_call", "id": "fc", "call_id": "call_1", "name": name}
        add(
            item | {"arguments": arguments}, {"arguments": ""}, "function_call_arguments", arguments
        )
    if answer.tokens:
        whole["usage"] = {
            "input_tokens": answer.tokens[0],
            "output_tokens": answer.tokens[1],
            "input_tokens_details": {"cached_tokens": answer.cached},
            "output_tokens_details": {"reasoning_tokens": 7 * bool(answer.thinking)},
        }
    events.append({"type": "response.completed", "response": whole})
    return whole, [event | {"sequence_number": n} for n, event in enumerate(events)]


def messages(answer, body):
    read, written = answer.tokens or (0, 0)
    usage = {"input_tokens": read - answer.cached, "cache_read_input_tokens": answer.cached}
    head = {"id": "m1", "type": "message", "role": "assistant", "model": "small-001"}
    start = head | {"content": [], "usage": usage | {"output_tokens": 1}}
    events, content = [{"type": "message_start", "message": start}], []

    def add(block, empty, deltas):
        at = {"index": len(content)}
        events.append({"type": "content_block_start", "content_block": block | empty} | at)
        events.extend({"type": "content_block_delta", "delta": delta} | at for delta in deltas)
        events.append({"type": "content_block_stop"} | at)
        content.append(block)

    if answer.thinking:
        add(
            {"type": "thinking", "thinking": answer.thinking, "signature": SIGNATURE},
            {"thinking": "", "signature": ""},
            [{"type": "thinking_delta", "thinking": piece} for piece in pieces(answer.thinking)]
            + [{"type": "signature_delta", "signature": SIGNATURE}],
        )
        add({"type": "redacted_thinking", "data": SIGNATURE[::-1]}, {}, [])
    deltas = [{"type": "text_delta", "text": piece} for piece in pieces(answer.text)]
    add({"type": "text", "text": answer.text}, {"text": ""}, deltas)
    if answer.call:
        name, given = answer.call
        deltas = [
            {"type": "input_json_delta", "partial_json": p} for p in pieces(json.dumps(given))
        ]
        add({"type": "tool_use", "id": "t1", "name": name, "input": given}, {"input": {}}, deltas)
    end = {"stop_reason": "tool_use" if answer.call else "end_turn"}
    output = {"output_tokens": written}
    output["output_tokens_details"] = {"thinking_tokens": 7 * bool(answer.thinking)}
    events += [{"type": "message_delta", "delta": end, "usage": output}, {"type": "message_stop"}]
    return head | end | {"content": content, "usage": usage | output}, events


ANSWERS = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}
