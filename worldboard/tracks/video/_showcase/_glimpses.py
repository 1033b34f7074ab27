"""A scene's public rollouts, one after another, for the home page."""

import numpy as np

from worldboard.tracks import PUBLIC_SECRET, Glimpse
from worldboard.tracks.video._rollouts import Frames

_SCENE, _ENLARGED = "push", 3


def _film() -> Frames:
    from worldboard.tracks.video._arcade._benchmark import recordings

    first = next(each for each in recordings(PUBLIC_SECRET, "dev", 1) if each.scene == _SCENE)
    frames = np.concatenate([part for it in first.rollouts for part in (it.context, it.truth)])
    return frames.repeat(_ENLARGED, axis=1).repeat(_ENLARGED, axis=2)


GLIMPSES = (Glimpse(_SCENE, "Predict the next frames", _film, frames_a_second=12),)
