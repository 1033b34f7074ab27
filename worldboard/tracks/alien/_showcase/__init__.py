"""The alien worlds in a browser: a playground for each `dev` world, and replays."""

from pathlib import Path

from worldboard.tracks import Showcase
from worldboard.tracks.alien._showcase._playground import Playground

__all__ = ["SHOWCASE"]

SHOWCASE = Showcase(
    static=Path(__file__).parent / "static",
    exhibits=(
        Playground("code", "Probe a programming language whose manual is wrong"),
        Playground("logic", "Probe a proof system whose manual is wrong"),
    ),
)
