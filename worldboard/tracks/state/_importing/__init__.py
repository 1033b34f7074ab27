"""Reads data in AutoWorldModel-Bench's format: one game's folder, or a folder of games."""

from worldboard.tracks.state._importing._hub import fetch
from worldboard.tracks.state._importing._layout import recognises
from worldboard.tracks.state._importing._settings import SETTINGS
from worldboard.tracks.state._importing._sources import read

__all__ = ["SETTINGS", "fetch", "read", "recognises"]
