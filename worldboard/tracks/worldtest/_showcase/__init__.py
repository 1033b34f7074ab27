"""The worlds in a browser."""

from pathlib import Path

from worldboard.tracks import Showcase
from worldboard.tracks.worldtest._catalogue import our_worlds
from worldboard.tracks.worldtest._showcase._exhibit import WorldExhibit
from worldboard.tracks.worldtest._showcase._glimpses import glimpses_of

__all__ = ["SHOWCASE"]

_EXHIBITS = tuple(map(WorldExhibit, our_worlds()))
SHOWCASE = Showcase(
    static=Path(__file__).parent / "static",
    longest_call=64,
    exhibits=_EXHIBITS,
    glimpses=glimpses_of(_EXHIBITS),
)
