"""Reads a transcript for a replay, and writes the lines that the replay's script is given."""

import json

from worldboard.protocol import Json


def world_message(line: bytes) -> Json | None:
    """None for another's line, which is never decoded here."""
    return json.loads(line)["world"] if line.startswith(b'{"world":') else None


def is_call(line: bytes) -> bool:
    return line.startswith(b'{"agent":')


def as_line(**fields: object) -> bytes:
    return json.dumps(fields).encode() + b"\n"
