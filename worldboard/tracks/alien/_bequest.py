"""A trajectory's probes, as it leaves them to the replay condition."""

import struct
from collections.abc import Iterable, Iterator

from worldboard.limits import MIB
from worldboard.tracks.alien._worlds import World

_HEAD = struct.Struct(">BI")
_SLACK = 3
"""A world may leave line ends and outer blanks out of its count."""


def kept(source: str, world: World) -> str:
    """A source that is far too long is cut to one that is still too long."""
    return source.encode()[: _SLACK * world.max_source_bytes].decode(errors="ignore")


def most_probes(world: World) -> int:
    return MIB // (_HEAD.size + _SLACK * world.max_source_bytes)


def pack(probes: Iterable[tuple[int, str]]) -> bytes:
    """Each is a round and a source. JSON could make a source six times as long."""
    encoded = ((round, source.encode()) for round, source in probes)
    return b"".join(_HEAD.pack(round, len(source)) + source for round, source in encoded)


def unpack(packed: bytes) -> Iterator[tuple[int, str]]:
    end = 0
    while end < len(packed):
        round, length = _HEAD.unpack_from(packed, end)
        end += _HEAD.size + length
        yield round, packed[end - length : end].decode()
