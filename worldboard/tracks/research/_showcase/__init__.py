"""A replay in a browser: each command with its output, and the workspace's diff."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from worldboard.limits import MIB
from worldboard.tracks import Case, Showcase
from worldboard.tracks._game_glimpses import game_glimpse

__all__ = ["SHOWCASE"]


def _last_command(_case: Case, transcript: IO[bytes], _part: str) -> Iterator[bytes]:
    """It made the diff, unless the agent quit. The browser decodes the line, and checks that."""
    last = deque((line for line in transcript if line.startswith(b'{"workshop":')), maxlen=1)
    return (line for line in last if len(line) <= 2 * MIB)


SHOWCASE = Showcase(
    static=Path(__file__).parent / "static",
    footage=_last_command,
    glimpses=[game_glimpse("frogger", "Train a better model")],
)
