"""Cuts a stream into server-sent events, and keeps each one's bytes to pass on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

_BLANK_LINE = re.compile(rb"\r\n\r\n|\n\r?\n|\r\r")


@dataclass(frozen=True)
class Event:
    raw: bytes
    data: bytes


def events_in(chunks: Iterable[bytes]) -> Iterator[Event]:
    """Each as soon as it is whole."""
    rest = b""
    for chunk in chunks:
        *whole, rest = _BLANK_LINE.split(rest + chunk)
        yield from map(_event, whole)
    if rest.strip():
        yield _event(rest)


def _event(block: bytes) -> Event:
    lines = block.removeprefix(b"\xef\xbb\xbf").splitlines()
    data = b"\n".join(line[5:].strip() for line in lines if line.startswith(b"data:"))
    return Event(b"\n".join((*lines, b"", b"")), data)
