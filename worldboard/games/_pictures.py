"""Frames and animations of a game's states."""

import os

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldboard import _core
from worldboard.games._info import STATE_CHANNELS, slots
from worldboard.games._playing import Playthrough

_FRAME_MS = 80


def render(name: str, registry: ArrayLike, states: ArrayLike, size: int = 64) -> NDArray[np.uint8]:
    """[T, size, size, 3], from states [T, N, 23]. Raises ValueError."""
    own = slots(name).registry
    if not np.array_equal(np.asarray(registry, np.float32), own):
        raise ValueError(f"This registry is not {name}'s. Only episodes from `play` can be drawn.")
    given = np.asarray(states, np.float32)
    if given.shape[1:] != (len(own), STATE_CHANNELS):
        raise ValueError(
            f"`states` has shape {list(given.shape)}, but {name} needs "
            f"[frames, {len(own)}, {STATE_CHANNELS}]."
        )
    if size < 1:
        raise ValueError(f"size is {size}, but must be at least 1.")
    return _core.game_render(name, given.ravel(), size).reshape(len(given), size, size, 3)


def write_gif(path: str | os.PathLike[str], playthrough: Playthrough, size: int = 256) -> None:
    """A looping animation, which rests on its last frame."""
    from PIL import Image

    frames = render(playthrough.game, playthrough.registry, playthrough.states, size)
    first, *rest = (
        Image.fromarray(frame).quantize(method=Image.Quantize.FASTOCTREE) for frame in frames
    )
    durations = [_FRAME_MS] * len(rest) + [10 * _FRAME_MS]
    duration = durations if rest else durations[0]
    first.save(path, "GIF", save_all=True, append_images=rest, duration=duration, loop=0)
