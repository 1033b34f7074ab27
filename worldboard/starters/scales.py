"""The sizes of things in a game, measured from its training data.

In one step, a channel of an entity stays, moves a little, or jumps. Wrap-arounds, respawns and
deaths are jumps: they are predicted by where they land, so they do not swamp the scale of moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

STILL = 1e-6
LONGEST_MOVE = 0.2  # of a channel's range


@dataclass(frozen=True)
class Channel:
    index: int  # in the published `states`
    low: float
    high: float
    whole: bool  # takes whole numbers only
    step: float  # the size of a usual move
    reach: float  # a larger change is a jump
    moves: list[float]  # what tokens can say: sorted, and with 0
    places: list[float]

    @classmethod
    def measure(
        cls, index: int, before: NDArray[np.float32], after: NDArray[np.float32], bins: int
    ) -> "Channel":
        both = np.concatenate([before, after])
        low, high = min(float(both.min(initial=0)), 0.0), max(float(both.max(initial=0)), 1.0)
        change = after - before
        reach = LONGEST_MOVE * (high - low)
        moves = change[(np.abs(change) > STILL) & (np.abs(change) <= reach)]
        step = reach
        if moves.size:
            reach = min(reach, 1.25 * float(np.quantile(np.abs(moves), 0.995)))
            moves = moves[np.abs(moves) <= reach]
            step = float(np.sqrt(np.mean(moves**2)))
        places = after[np.abs(change) > reach]
        # The square root gives slow things finer bins than fast ones.
        move_bins = np.sign(moves) * np.ceil(bins * np.sqrt(np.abs(moves) / reach))
        place_bins = np.round((bins - 1) * (places - low) / (high - low))
        return cls(
            index=index,
            low=low,
            high=high,
            whole=index >= 2 and bool((both == both.round()).all()),
            step=step,
            reach=reach,
            moves=sorted([0.0, *_bin_means(moves, move_bins)]),
            places=_bin_means(places, place_bins) or [low, high],
        )


@dataclass(frozen=True)
class Spread:
    """Standardises the columns of a tensor. One that never varied gets the gain 0."""

    mean: list[float]
    gain: list[float]

    @classmethod
    def measure(cls, rows: Sequence[NDArray[np.float32]]) -> "Spread":
        table = np.concatenate(rows).astype(np.float64)
        deviation = table.std(0)
        gain = (deviation > STILL) / np.maximum(deviation, STILL)
        return cls(table.mean(0).tolist(), gain.tolist())


@dataclass(frozen=True)
class Scales:
    entities: int
    channels: list[Channel]
    registry: Spread
    actions: Spread
    globals: Spread

    @property
    def indices(self) -> list[int]:
        return [channel.index for channel in self.channels]

    @classmethod
    def parse(cls, saved: dict[str, Any]) -> "Scales":
        return cls(
            saved["entities"],
            [Channel(**channel) for channel in saved["channels"]],
            *(Spread(**saved[name]) for name in ("registry", "actions", "globals")),
        )


def _bin_means(values: NDArray[np.float32], bins: NDArray[Any]) -> list[float]:
    """A bin stands for the mean of what fell in it, so that a grid's moves come back exact."""
    return [float(values[bins == each].mean(dtype=np.float64)) for each in np.unique(bins)]
