"""Game-state world models: predict where each entity will be, given the actions."""

from worldboard.tracks.state._track import State

track = State()

__all__ = ["track"]
