"""Parts an answer into what is public and the model's private thinking."""

import re
from dataclasses import dataclass
from typing import Any

from worldboard.gateway._json import Json, texts_in

# The Responses API also echoes the request, which may hand earlier thinking back.
_KEPT = frozenset(
    """id object type role model system_fingerprint status choices output content stop_reason
    stop_sequence incomplete_details usage input_tokens""".split()  # noqa: SIM905
)
_PRIVATE_TYPES = ("thinking", "redacted_thinking", "reasoning", "reasoning_text", "compaction")
_PRIVATE_KEY = re.compile(r"reasoning|thinking|thought|signature|encrypted", re.I)
_TOKEN_BY_TOKEN = ("logprobs", "token_ids")
_LABELS = frozenset({"type", "id", "status", "format", "role", "object", "model", "finish_reason"})
_TAG = re.compile(r"<(/?)(?:think|thinking|thought)>|\[(/?)THINK\]")


@dataclass(frozen=True)
class Parted:
    public: Json
    thoughts: list[str]

    @property
    def said(self) -> list[str]:
        return list(texts_in(self.public, _LABELS))

    @property
    def size(self) -> int:
        """Of all that the model wrote, in bytes."""
        return sum(len(text.encode(errors="replace")) for text in (*self.said, *self.thoughts))


def part(answer: Json, *, starts_thinking: bool = False) -> Parted:
    thoughts: list[str] = []

    def public(node: Any) -> Any:
        if isinstance(node, list):
            thoughts.extend(texts_in([each for each in node if _is_private(each)], _LABELS))
            return [public(each) for each in node if not _is_private(each)]
        if not isinstance(node, dict):
            return node
        kept = {}
        for key, value in node.items():
            if key in ("input", "usage"):
                # A tool's arguments may be called anything.
                kept[key] = value
            elif _PRIVATE_KEY.search(key):
                thoughts.extend(texts_in(value, _LABELS))
            elif key in ("content", "text") and isinstance(value, str):
                kept[key] = _untagged(value, thoughts, starts_thinking)
            elif key not in _TOKEN_BY_TOKEN:
                kept[key] = public(value)
        return kept

    thoughts.extend(texts_in(answer.get("reasoning"), _LABELS))
    kept = public({key: value for key, value in answer.items() if key in _KEPT})
    return Parted(kept, list(dict.fromkeys(filter(None, thoughts))))


def _is_private(node: Any) -> bool:
    return isinstance(node, dict) and node.get("type") in _PRIVATE_TYPES


def _untagged(text: str, thoughts: list[str], inside: bool) -> str:
    """What comes before a closing tag is thinking, opened or not. So is an unclosed rest."""
    said: list[str] = []
    start = 0
    for tag in _TAG.finditer(text):
        closes = bool(tag[1] or tag[2])
        (thoughts if inside or closes else said).append(text[start : tag.start()])
        inside, start = not closes, tag.end()
    (thoughts if inside else said).append(text[start:])
    return "".join(said)
