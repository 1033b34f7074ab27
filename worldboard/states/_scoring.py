"""Scores a prediction of some windows, and makes the two that need no model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.errors import InputError
from worldboard.metrics._states import StateCounts, state_counts
from worldboard.states._windows import HORIZONS, SCORED_CHANNELS, STEPS, Windows

WEIGHTS = dict(zip(HORIZONS, (0.1, 0.2, 0.7), strict=True))
"""Of each horizon's composite in the final score, as AutoWorldModel-Bench has them."""

_JUMP = 0.25
"""A longer move in one frame is a wrap or a respawn, and no velocity."""

Arrays = Mapping[str, NDArray[Any]]


class PredictionError(InputError):
    """A prediction cannot be scored. The message holds nothing of the truth."""


@dataclass(frozen=True)
class Score:
    """Counts by horizon. Scores pool: add them with +, and never average them."""

    counts: Mapping[int, StateCounts]

    def __add__(self, other: "Score") -> "Score":
        return Score({at: self.counts[at] + other.counts[at] for at in HORIZONS})

    @property
    def composite(self) -> float:
        """The ranked number. A horizon at which nothing is scored gives its weight to the rest."""
        weights = {at: WEIGHTS[at] for at in HORIZONS if self.counts[at].entities} or WEIGHTS
        total = sum(weight * self.counts[at].composite for at, weight in weights.items())
        return total / sum(weights.values())


def score(prediction: Arrays, windows: Windows) -> Score:
    """Of "states" [B, 20, N, >=3] and optional "terminals" [B, 20]. Raises PredictionError."""
    states, terminals = _checked(prediction, windows)
    truth, counts = windows.truth, {}
    for horizon in HORIZONS:
        step = horizon - 1
        reached = truth.reached[:, step]
        counts[horizon] = state_counts(
            states[:, step],
            truth.states[:, step],
            truth.scored & reached[:, None],
            ((terminals[:, step] > 0.5) & reached, truth.terminals[:, step]),
        )
    return Score(counts)


def copy_last(inputs: Arrays) -> dict[str, NDArray[Any]]:
    """Nothing changes."""
    return {"states": np.repeat(inputs["states"][:, -1:, :, :SCORED_CHANNELS], STEPS, axis=1)}


def constant_velocity(inputs: Arrays) -> dict[str, NDArray[Any]]:
    """Whatever is alive repeats its last move, and stops at the edge."""
    before, last = inputs["states"][:, -2], inputs["states"][:, -1]
    move = last[..., :2] - before[..., :2]
    steady = (before[..., 2] > 0.5) & (last[..., 2] > 0.5) & (np.abs(move).max(axis=-1) < _JUMP)
    steps = np.arange(1, STEPS + 1, dtype=np.float32)[:, None, None]
    moved = np.clip(last[:, None, :, :2] + steps * move[:, None], 0, 1)
    states = copy_last(inputs)["states"]
    states[..., :2] = np.where(steady[:, None, :, None], moved, states[..., :2])
    return {"states": states}


def _checked(prediction: Arrays, windows: Windows) -> tuple[NDArray[Any], NDArray[Any]]:
    if "states" not in prediction:
        raise PredictionError('The prediction has no "states". Give x, y and alive under that key.')
    states, lead = np.asarray(prediction["states"]), (len(windows), STEPS)
    terminals = np.asarray(prediction["terminals"] if "terminals" in prediction else np.zeros(lead))
    if states.shape[:-1] != (*lead, windows.entities) or states.shape[-1] < SCORED_CHANNELS:
        raise PredictionError(
            f'"states" has the shape {list(states.shape)}. Give [{len(windows)}, {STEPS}, '
            f"{windows.entities}, >=3]: windows, steps, entities, and x, y and alive."
        )
    if terminals.shape != lead:
        raise PredictionError(
            f'"terminals" has the shape {list(terminals.shape)}. Give {list(lead)}, or none.'
        )
    states = states[..., :SCORED_CHANNELS]
    ignored = ~windows.mutable_mask[:, None, :, None]
    for name, array, excused in (("states", states, ignored), ("terminals", terminals, False)):
        if array.dtype.kind not in "biuf":
            raise PredictionError(f'"{name}" has the dtype {array.dtype}. Give float32.')
        # Beyond float32, a sum of errors could be infinite.
        finite = (np.abs(array) <= np.finfo(np.float32).max) | excused
        if not finite.all():
            window, step = np.argwhere(~finite)[0, :2]
            raise PredictionError(
                f'"{name}" has a NaN or an infinity in window {window}, at step {step + 1}. Give '
                "finite numbers."
            )
    return states, terminals
