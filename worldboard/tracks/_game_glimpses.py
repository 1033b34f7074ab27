"""Films one of the eight games for the home page."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from worldboard.tracks._showcase import Glimpse

_FRAMES, _SIDE = 72, 192


def game_glimpse(game: str, caption: str) -> Glimpse:
    return Glimpse(game, caption, partial(_film, game), frames_a_second=12)


def _film(game: str) -> NDArray[np.uint8]:
    from worldboard import games

    plays = (games.play(game, seed, policy="skilled", max_frames=_FRAMES) for seed in range(4))
    longest = max(plays, key=lambda played: len(played.states))
    return games.render(game, longest.registry, longest.states, _SIDE)
