"""Position L1, alive F1, terminal F1 and their composite, for game states."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldboard import _core
from worldboard.metrics._inputs import MetricsInputError, numbers

_POSITION_WEIGHT = 0.9
_ALIVE_WEIGHT = 0.1
_TERMINAL_ABOVE = 0.5
_READ_IN_PLACE = (np.dtype(np.float32), np.dtype(np.float64))
_BOOL = np.dtype(np.bool_)


@dataclass(frozen=True)
class Confusion:
    """How a predicted flag fared. Flags that neither side raises do not count."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(
            self.true_positives + other.true_positives,
            self.false_positives + other.false_positives,
            self.false_negatives + other.false_negatives,
        )

    @property
    def f1(self) -> float:
        """1 if neither side has a positive."""
        hits = self.true_positives
        return _f1(hits, 2 * hits + self.false_positives + self.false_negatives)


@dataclass(frozen=True)
class StateCounts:
    """Sums over windows. Scores are pooled: add counts with +, and never average their scores."""

    distance: float = 0.0
    """The sum of |dx| + |dy|."""
    entities: int = 0
    alive: Confusion = Confusion()
    terminal: Confusion = Confusion()

    def __add__(self, other: "StateCounts") -> "StateCounts":
        return StateCounts(
            self.distance + other.distance,
            self.entities + other.entities,
            self.alive + other.alive,
            self.terminal + other.terminal,
        )

    @property
    def position_l1(self) -> float:
        """0 if no entity counts."""
        return self.distance / (self.entities or 1)

    @property
    def alive_f1(self) -> float:
        return self.alive.f1

    @property
    def terminal_f1(self) -> float:
        return self.terminal.f1

    @property
    def composite(self) -> float:
        return _composite(self.position_l1, self.alive_f1)


def state_scores(prediction: ArrayLike, truth: ArrayLike, mask: ArrayLike) -> dict[str, float]:
    """`position_l1`, `alive_f1` and `composite`, pooled over the entities in bool [B, N] `mask`.

    States are [B, N, >=3]: x, y and alive. Further channels, and entities outside the mask,
    are ignored.
    """
    distance, entities, both, predicted, real = _sums(prediction, truth, mask)
    position_l1, alive_f1 = distance / (entities or 1), _f1(both, predicted + real)
    return {
        "position_l1": position_l1,
        "alive_f1": alive_f1,
        "composite": _composite(position_l1, alive_f1),
    }


def state_counts(
    prediction: ArrayLike,
    truth: ArrayLike,
    mask: ArrayLike,
    terminals: tuple[ArrayLike, ArrayLike] | None = None,
) -> StateCounts:
    """The sums behind `state_scores`.

    `terminals` is (predicted, true), each [B]: flags or probabilities, not logits.
    """
    distance, entities, both, predicted, real = _sums(prediction, truth, mask)
    alive = Confusion(both, predicted - both, real - both)
    if terminals is None:
        return StateCounts(distance, entities, alive)
    return StateCounts(distance, entities, alive, _terminal(terminals, np.shape(mask)[0]))


def _f1(hits: int, positives_of_both: int) -> float:
    return 2 * hits / positives_of_both if positives_of_both else 1.0


def _composite(position_l1: float, alive_f1: float) -> float:
    return _POSITION_WEIGHT * max(0.0, 1.0 - position_l1) + _ALIVE_WEIGHT * alive_f1


def _sums(
    prediction: ArrayLike, truth: ArrayLike, mask: ArrayLike
) -> tuple[float, int, int, int, int]:
    predicted, real = _states("prediction", prediction), _states("truth", truth)
    counted = _mask(mask)
    try:
        return _core.entity_sums(predicted, real, counted)
    except ValueError as error:
        raise MetricsInputError(str(error)) from None


def _states(name: str, given: ArrayLike) -> NDArray[Any]:
    if type(given) is np.ndarray and given.dtype in _READ_IN_PLACE and given.flags.aligned:
        states = given
    else:
        states = numbers(name, given)
    if states.ndim != 3:
        hint = {
            2: " For one window, add the first axis with [None].",
            4: " Score one step at a time, as in rollouts[:, 9].",
        }.get(states.ndim, "")
        raise MetricsInputError(
            f"{name} has the shape {list(states.shape)}. Give states as [B, N, >=3].{hint}"
        )
    return states


def _mask(given: ArrayLike) -> NDArray[np.bool_]:
    if type(given) is np.ndarray and given.dtype is _BOOL:
        # numpy takes any byte but 0 as true, as in a mask from PIL. The core needs 1.
        mask = given.view(np.uint8).astype(_BOOL)
    else:
        values = numbers("mask", given)
        mask = values == 1
        if (others := values[~mask & (values != 0)]).size:
            raise MetricsInputError(f"mask holds {others[0]:g}. Give booleans, or 0 and 1.")
    if mask.ndim != 2:
        raise MetricsInputError(
            f"mask has the shape {list(mask.shape)}. Give one flag for each entity, as [B, N]."
        )
    return mask


def _terminal(terminals: tuple[ArrayLike, ArrayLike], windows: int) -> Confusion:
    if not isinstance(terminals, tuple | list) or len(terminals) != 2:
        raise MetricsInputError("terminals is no pair. Give (predicted, true), each as [B].")
    predicted = _flags("the predicted terminals", terminals[0], windows)
    real = _flags("the true terminals", terminals[1], windows)
    both = int(np.count_nonzero(predicted & real))
    return Confusion(both, int(predicted.sum()) - both, int(real.sum()) - both)


def _flags(name: str, given: ArrayLike, windows: int) -> NDArray[np.bool_]:
    values = numbers(name, given)
    if values.shape != (windows,):
        raise MetricsInputError(
            f"{name} have the shape {list(values.shape)}. Give one for each window: [{windows}]."
        )
    if (bad := np.flatnonzero(~np.isfinite(values))).size:
        raise MetricsInputError(
            f"{name} hold {values[bad[0]]} for window {bad[0]}. Give numbers from 0 to 1."
        )
    return values > _TERMINAL_ABOVE
