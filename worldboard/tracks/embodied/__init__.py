"""Embodied: reach the far side of a fallen tree. The world, not the agent, says who crossed."""

from worldboard.tracks.embodied._generator import draw_dataset
from worldboard.tracks.embodied._layouts import KINDS
from worldboard.tracks.embodied._scenario import ORIENTATIONS, Rules
from worldboard.tracks.embodied._track import Embodied

track = Embodied()

__all__ = ["KINDS", "ORIENTATIONS", "Rules", "draw_dataset", "track"]
