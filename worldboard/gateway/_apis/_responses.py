"""OpenAI's Responses API."""

from typing import ClassVar

from worldboard.gateway._apis._api import Api, Assembly, Role, extend, names
from worldboard.gateway._config import Upstream
from worldboard.gateway._json import Json, count_at, object_at, text_at
from worldboard.gateway._metering import Usage

_HANDED_BACK = "reasoning.encrypted_content"


class Responses(Api):
    kind = "openai"
    path = "/responses"
    fields = names(
        """model input instructions stream stream_options tools tool_choice parallel_tool_calls
        max_tool_calls text reasoning include temperature top_p top_logprobs truncation"""
    )
    limit_fields = ("max_output_tokens",)
    greeting: ClassVar[Json] = {"input": "Hi"}
    answer_field = "output"

    def additions(self, body: Json, upstream: Upstream, output_tokens: int) -> Json:
        added: Json = {"max_output_tokens": output_tokens, "store": False}
        include = body.get("include") or []
        # With nothing stored, this is the only way for reasoning to outlast a tool call.
        if body.get("reasoning") and isinstance(include, list) and _HANDED_BACK not in include:
            added["include"] = [*include, _HANDED_BACK]
        return added

    def assembly(self) -> Assembly:
        return _Events()

    def usage(self, answer: Json) -> Usage:
        usage = object_at(answer, "usage")
        details = object_at(usage, "input_tokens_details")
        return Usage(
            count_at(usage, "input_tokens"),
            count_at(usage, "output_tokens"),
            cached=count_at(details, "cached_tokens"),
            written=count_at(details, "cache_write_tokens"),
            reasoning=count_at(object_at(usage, "output_tokens_details"), "reasoning_tokens"),
        )


class _Events(Assembly):
    def __init__(self) -> None:
        self._response: Json = {}
        self._items: dict[int, Json] = {}
        self._streamed_thinking: Json = {}

    def add(self, event: Json) -> Role:
        kind, index = text_at(event, "type"), count_at(event, "output_index")
        self._response = object_at(event, "response") or self._response
        if kind in ("response.completed", "response.incomplete"):
            return Role.LAST
        if kind in ("response.created", "response.queued", "response.in_progress", "keepalive"):
            return Role.PREAMBLE
        if item := object_at(event, "item"):
            self._items[index] = item
        elif delta := text_at(event, "delta"):
            if "reasoning" in kind:
                # Kept apart, as the last event need not repeat it.
                extend(self._streamed_thinking, f"{kind} {index}", delta)
            else:
                field = "text" if kind == "response.output_text.delta" else "arguments"
                extend(self._items.setdefault(index, {}), field, delta)
        return Role.CONTENT

    def answer(self) -> Json:
        output = self._response.get("output") or list(self._items.values())
        return self._response | {"output": output, "reasoning": self._streamed_thinking}
