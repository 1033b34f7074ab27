"""Anthropic's messages."""

from typing import ClassVar

from worldboard.gateway._apis._api import Api, Assembly, Role, extend, names
from worldboard.gateway._config import Upstream
from worldboard.gateway._json import Json, count_at, object_at, parse_object, text_at
from worldboard.gateway._metering import Usage


class Messages(Api):
    kind = "anthropic"
    path = "/messages"
    fields = names(
        """model messages system stream tools tool_choice thinking output_config output_format
        cache_control context_management stop_sequences temperature top_k top_p"""
    )
    limit_fields: ClassVar[tuple[str, ...]] = ("max_tokens",)
    answer_field = "content"

    def additions(self, body: Json, upstream: Upstream, output_tokens: int) -> Json:
        added: Json = {"max_tokens": output_tokens}
        thinking = object_at(body, "thinking")
        if count_at(thinking, "budget_tokens") >= output_tokens:
            added["thinking"] = thinking | {"budget_tokens": output_tokens - 1}
        return added

    def assembly(self) -> Assembly:
        return _Events()

    def usage(self, answer: Json) -> Usage:
        usage = object_at(answer, "usage")
        cached = count_at(usage, "cache_read_input_tokens")
        written = count_at(usage, "cache_creation_input_tokens")
        return Usage(
            # Unlike OpenAI's, this count leaves the cache out.
            count_at(usage, "input_tokens") + cached + written,
            count_at(usage, "output_tokens"),
            cached,
            written,
            count_at(object_at(usage, "cache_creation"), "ephemeral_1h_input_tokens"),
            count_at(object_at(usage, "output_tokens_details"), "thinking_tokens"),
        )


class CountTokens(Messages):
    path = "/messages/count_tokens"
    fields = Messages.fields - {"stream"}
    limit_fields = ()
    answer_field = "input_tokens"

    def additions(self, body: Json, upstream: Upstream, output_tokens: int) -> Json:
        return {}


class _Events(Assembly):
    def __init__(self) -> None:
        self._message: Json = {}
        self._usage: Json = {}
        self._blocks: dict[int, Json] = {}

    def add(self, event: Json) -> Role:
        kind, index = event.get("type"), count_at(event, "index")
        delta = object_at(event, "delta")
        if kind == "message_start":
            self._message = object_at(event, "message")
            # Its count of output is a placeholder, which must not pass for a broken stream's.
            self._usage = object_at(self._message, "usage") | {"output_tokens": 0}
        elif kind == "content_block_start":
            self._blocks[index] = object_at(event, "content_block")
        elif kind == "content_block_delta":
            for key in delta.keys() - {"type"}:
                extend(self._blocks.setdefault(index, {}), key, text_at(delta, key))
        elif kind == "message_delta":
            self._message |= delta
            self._usage |= {key: n for key, n in object_at(event, "usage").items() if n}
        if kind == "message_stop":
            return Role.LAST
        return Role.PREAMBLE if kind in ("message_start", "ping") else Role.CONTENT

    def answer(self) -> Json:
        content = [_with_input(block) for block in self._blocks.values()]
        return self._message | {"content": content, "usage": self._usage}


def _with_input(block: Json) -> Json:
    given = parse_object(text_at(block, "partial_json").encode(errors="replace") or b"{}")
    if given is None or "partial_json" not in block:
        return block
    return {key: value for key, value in block.items() if key != "partial_json"} | {"input": given}
