"""Eight seeded arcade games, played and drawn by the Rust core."""

from worldboard.games._info import GAMEPLAY_FIELDS, NAMES, POLICIES, GameInfo, info
from worldboard.games._pictures import render, write_gif
from worldboard.games._playing import MAX_FRAMES, Playthrough, play

__all__ = [
    "GAMEPLAY_FIELDS",
    "MAX_FRAMES",
    "NAMES",
    "POLICIES",
    "GameInfo",
    "Playthrough",
    "info",
    "play",
    "render",
    "write_gif",
]
