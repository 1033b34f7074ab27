"""Reads an organiser's data set, LeRobot v3.0 or plain videos, and cuts it into rollouts."""

from worldboard.tracks._hub import is_hub_id
from worldboard.tracks.video._importing._hub import locate
from worldboard.tracks.video._importing._settings import SETTINGS
from worldboard.tracks.video._importing._source import Source, read_recordings, recognises

__all__ = ["SETTINGS", "Source", "is_hub_id", "locate", "read_recordings", "recognises"]
