"""Coding agents as researchers: improve a starter world model within a budget."""

from worldboard.tracks.research._track import Research

track = Research()

__all__ = ["track"]
