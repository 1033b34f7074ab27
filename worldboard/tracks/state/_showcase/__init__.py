"""Predictions over the truth, in a browser."""

from pathlib import Path

from worldboard.tracks import Showcase
from worldboard.tracks._game_glimpses import game_glimpse
from worldboard.tracks.state._showcase._footage import footage

__all__ = ["SHOWCASE"]

SHOWCASE = Showcase(
    static=Path(__file__).parent / "static",
    footage=footage,
    glimpses=[game_glimpse("kong", "Predict each entity")],
)
