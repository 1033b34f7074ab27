"""Alien worlds: explore a world whose manual is wrong, then answer with no tools."""

from worldboard.tracks.alien._track import Alien

track = Alien()

__all__ = ["track"]
