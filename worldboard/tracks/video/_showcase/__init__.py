"""Rollouts in a browser."""

from pathlib import Path

from worldboard.tracks import Showcase
from worldboard.tracks.video._showcase._footage import footage
from worldboard.tracks.video._showcase._glimpses import GLIMPSES

__all__ = ["SHOWCASE"]

SHOWCASE = Showcase(static=Path(__file__).parent / "static", footage=footage, glimpses=GLIMPSES)
