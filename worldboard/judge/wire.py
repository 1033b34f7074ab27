"""Frames between a worker and the judge's sandbox: a kind, a length, and that many bytes."""

import struct
from enum import IntEnum

HEADER = struct.Struct(">BI")
NUMBER = struct.Struct(">Q")
BLOCK_BYTES = 1024 * 1024


class Kind(IntEnum):
    # To the judge.
    CASE = 1
    """JSON that names the episode. One FILE follows for each of its files, then any piece."""
    FILE = 2
    LINE = 3
    """A line of the agent's stdout, in answer to ASK or STRAY."""
    LOST = 4
    """In place of a LINE: why the agent will not answer."""
    # From the judge.
    TELL = 5
    """A line for the agent's stdin."""
    ASK = 6
    STRAY = 7
    """The last LINE was no JSON, so the judge is still waiting."""
    TRANSCRIPT = 8
    OUTCOME = 9
    """Ends the episode."""
    # From the splitter, which is sent one CASE.
    READY = 10
    READ = 11
    """The NUMBER of a block of the upload, which comes as a FILE."""
    PROGRAM = 12
    OUTPUTS = 13
    PIECE = 14
    """A position as a NUMBER, then its piece."""
    DONE = 15
    REFUSAL = 16
    FAULT = 17
    """Ours, and not the upload's."""
    # From the judge of a program.
    RESTART = 18
    ORDER = 19
    """For the workshop. A FILE answers once it is carried out, and holds any `Ran`."""
    DISMISS = 20
    SNAPSHOT = 21
    COPY = 22
    """The NUMBER of the snapshot that its /memory is filled from, or nothing."""


def frame(kind: Kind, payload: bytes = b"") -> bytes:
    return HEADER.pack(kind, len(payload)) + payload


def take_frame(buffer: bytearray) -> tuple[Kind, bytes] | None:
    """Remove the first frame from `buffer`, if all of it is there."""
    if len(buffer) < HEADER.size:
        return None
    kind, length = HEADER.unpack_from(buffer)
    end = HEADER.size + length
    if len(buffer) < end:
        return None
    payload = bytes(memoryview(buffer)[HEADER.size : end])
    del buffer[:end]
    return Kind(kind), payload
