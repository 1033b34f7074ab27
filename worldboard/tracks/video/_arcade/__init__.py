"""`video-arcade`: three scenes from small simulators of our own, and the eight games.

They use integers, or floats that IEEE 754 rounds exactly, so every machine makes the same bytes.
"""

from worldboard.tracks.video._arcade._benchmark import make

__all__ = ["make"]
