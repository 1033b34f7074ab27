"""The clearing in a browser, from above."""

from pathlib import Path

from worldboard.tracks import Showcase
from worldboard.tracks.embodied._showcase._truth import truth

__all__ = ["SHOWCASE"]

SHOWCASE = Showcase(static=Path(__file__).parent / "static", longest_call=512, footage=truth)
