"""Reads JSON whose shape nobody has promised."""

import json
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]

_DEEPEST = 100


def parse_object(data: bytes) -> Json | None:
    """None unless it is an object that is shallow enough to be walked."""
    try:
        value = json.loads(data, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    level = [value]
    for _ in range(_DEEPEST):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
        if not level:
            return value if isinstance(value, dict) else None
    return None


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def object_at(node: Json, key: str) -> Json:
    value = node.get(key)
    return value if isinstance(value, dict) else {}


def objects_at(node: Json, key: str) -> list[Json]:
    value = node.get(key)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def text_at(node: Json, key: str) -> str:
    value = node.get(key)
    return value if isinstance(value, str) else ""


def count_at(node: Json, key: str) -> int:
    value = node.get(key)
    return int(value) if isinstance(value, int | float) and 0 < value < 2**40 else 0


def texts_in(node: Any, but: frozenset[str] = frozenset()) -> Iterator[str]:
    """Every string, except those under the keys named."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for child in node:
            yield from texts_in(child, but)
    elif isinstance(node, dict):
        for key, child in node.items():
            if key not in but:
                yield from texts_in(child, but)


def with_texts(node: Any, change: Callable[[str], str]) -> Any:
    """A copy in which every string is changed, keys included."""
    if isinstance(node, str):
        return change(node)
    if isinstance(node, list):
        return [with_texts(child, change) for child in node]
    if isinstance(node, dict):
        return {change(key): with_texts(child, change) for key, child in node.items()}
    return node
