"""Reads an organiser's data set, LeRobot v3.0 or plain videos, and cuts it into rollouts."""

from worldboard.tracks.video._importing._hub import fetch
from worldboard.tracks.video._importing._settings import SETTINGS
from worldboard.tracks.video._importing._source import Source, read_recordings, recognises

__all__ = ["SETTINGS", "Source", "fetch", "read_recordings", "recognises"]
