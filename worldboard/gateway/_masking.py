"""Masks a key that a stream spells out in pieces, which a client would join."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from worldboard.gateway._events import Event
from worldboard.gateway._json import Json, count_at, encode, objects_at, parse_object
from worldboard.gateway._keys import MASK, Key

_TELLTALE = 3
"""Only this much of a key decides whether an event waits, or the waits would spell it out."""
_LABELS = frozenset({"type", "role", "id", "name", "format", "stop_reason"})


@dataclass
class _Held:
    raw: bytes
    parsed: Json


@dataclass
class _Piece:
    event: _Held
    node: Json
    field: str

    @property
    def text(self) -> str:
        return str(self.node[self.field])

    def rewrite(self, text: str) -> None:
        self.node[self.field] = text
        kept = [line for line in self.event.raw.splitlines() if line and line[:5] != b"data:"]
        self.event.raw = b"\n".join((*kept, b"data: " + encode(self.event.parsed), b"", b""))


class StreamMask:
    """Events wait only while their text ends in a word that may be the key."""

    def __init__(self, key: Key | None) -> None:
        self._key = key
        self._held: list[_Held] = []
        self._pieces: dict[int, list[_Piece]] = defaultdict(list)

    def add(self, event: Event) -> bytes:
        """What may now be passed on."""
        if self._key is None:
            return event.raw
        held = _Held(self._key.scrub(event.raw), parse_object(self._key.scrub(event.data)) or {})
        self._held.append(held)
        for choice, piece in _pieces_of(held):
            self._pieces[choice].append(piece)
        self._pieces = defaultdict(
            list, {n: _unsettled(pieces, self._key.text) for n, pieces in self._pieces.items()}
        )
        waiting = {id(pieces[0].event) for pieces in self._pieces.values() if pieces}
        first = next((n for n, each in enumerate(self._held) if id(each) in waiting), None)
        return self._release(len(self._held) if first is None else first)

    def rest(self) -> bytes:
        """Once the stream has ended."""
        return self._release(len(self._held))

    def _release(self, count: int) -> bytes:
        free, self._held = self._held[:count], self._held[count:]
        return b"".join(each.raw for each in free)


def _pieces_of(event: _Held) -> Iterator[tuple[int, _Piece]]:
    """With their choice. All three APIs call what a client joins a delta."""

    def within(node: Json, field: str) -> Iterator[_Piece]:
        value: Any = node.get(field)
        if isinstance(value, str) and value and field not in _LABELS:
            yield _Piece(event, node, field)
        for child in [value] if isinstance(value, dict) else objects_at(node, field):
            for name in child:
                yield from within(child, name)

    for holder in objects_at(event.parsed, "choices") or [event.parsed]:
        choice = 0 if holder is event.parsed else count_at(holder, "index")
        yield from ((choice, piece) for piece in within(holder, "delta"))


def _unsettled(pieces: list[_Piece], key: str) -> list[_Piece]:
    """Masks the key in them, and gives those from where it may be beginning."""
    text = "".join(piece.text for piece in pieces)
    for start in reversed(range(len(text) - len(key) + 1) if key in text else ()):
        if text.startswith(key, start):
            _mask(pieces, start, start + len(key))
            text = "".join(piece.text for piece in pieces)
    word = text[1 - len(key) :].rpartition(" ")[2].rpartition("\n")[2]
    telltale = key[:_TELLTALE]
    doubtful = next(
        (len(word) - at for at in range(len(word)) if telltale.startswith(word[at:][:_TELLTALE])), 0
    )
    first = len(pieces)
    while doubtful > 0:
        first -= 1
        doubtful -= len(pieces[first].text)
    return pieces[first:]


def _mask(pieces: list[_Piece], start: int, end: int) -> None:
    for piece in pieces:
        text = piece.text
        if start < len(text) and end > 0:
            piece.rewrite(f"{text[:start]}{MASK}{text[end:]}" if start >= 0 else text[end:])
        start, end = start - len(text), end - len(text)
