"""Windows: eight frames and twenty actions for a model, and what followed for its judge."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.errors import DatasetError
from worldboard.states._trajectory import Trajectory

CONTEXT = 8
STEPS = 20
HORIZONS = (1, 10, 20)
SCORED_CHANNELS = 3
"""x, y and alive."""
INPUTS = (
    "registry",
    "states",
    "globals",
    "past_actions",
    "actions",
    "mutable_mask",
    "gameplay_mask",
)

_ONE_IN = 4
"""Of the episodes that end, one in so many has its end put at a horizon."""
_ENTITY_AXIS = {"registry": 1, "states": 2, "mutable_mask": 1, "gameplay_mask": 1, "scored": 1}

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Truth:
    states: Floats
    """[B, 20, N, 3]. Past an episode's end, its last frame."""
    terminals: Flags
    """[B, 20]"""
    reached: Flags
    """[B, 20]: the steps that the episode has. No other is scored."""
    scored: Flags
    """[B, N]: the mutable entities."""


@dataclass(frozen=True)
class Windows:
    """A batch of one game. Slots that an episode lacks are zero, and not mutable."""

    ids: tuple[str, ...]
    scenarios: tuple[str | None, ...]
    """They tell what will happen, so they are no input."""
    sources: tuple[tuple[str, int], ...]
    """Each window's episode, and the frame at which its context starts. No input either."""
    registry: Floats
    states: Floats
    globals: Floats
    past_actions: Floats
    actions: Floats
    mutable_mask: Flags
    gameplay_mask: Flags
    truth: Truth

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def entities(self) -> int:
        return int(self.mutable_mask.shape[1])

    def inputs(self) -> dict[str, NDArray[Any]]:
        """All that a model sees."""
        return {name: getattr(self, name) for name in INPUTS}

    def take(self, rows: Sequence[int]) -> "Windows":
        picked = list(rows)
        truth = {each.name: getattr(self.truth, each.name)[picked] for each in fields(Truth)}
        return Windows(
            tuple(self.ids[row] for row in picked),
            tuple(self.scenarios[row] for row in picked),
            tuple(self.sources[row] for row in picked),
            truth=Truth(**truth),
            **{name: array[picked] for name, array in self.inputs().items()},
        )


def cut(trajectories: Iterable[Trajectory], entities: int | None = None) -> Windows:
    """One window from each trajectory of over eight frames, padded to `entities` or the largest.

    The same trajectory always gives the same window. Raises DatasetError if there is none.
    """
    windows = [window for each in trajectories if (window := window_of(each))]
    if not windows:
        raise DatasetError(
            f"No episode has more than {CONTEXT} frames, so none has a frame to predict after its "
            "context. Give longer episodes."
        )
    return join(windows, entities)


def window_of(trajectory: Trajectory) -> Windows | None:
    """A batch of one. None if the trajectory is too short."""
    frames = trajectory.num_frames
    if frames <= CONTEXT:
        return None
    terminals = trajectory.terminals
    dice = _Dice(trajectory)
    now = _last_context_frame(trajectory, terminals, dice)
    past = slice(now + 1 - CONTEXT, now + 1)
    ahead = np.arange(now + 1, now + 1 + STEPS)
    reached, held = ahead < frames, np.minimum(ahead, frames - 1)
    # The last frame's action leads nowhere, and is often a filler that would mark the end.
    actions = np.asarray(trajectory.actions[: frames - 1], np.float32)
    return Windows(
        (str(trajectory.episode_id),),
        (trajectory.scenario,),
        ((str(trajectory.episode_id), past.start),),
        registry=_floats(trajectory.registry),
        states=_floats(trajectory.states[past]),
        globals=_floats(trajectory.globals[past]),
        past_actions=_floats(actions[past.start : now]),
        actions=_floats(actions[_action_rows(actions, now, dice)]),
        mutable_mask=_flags(trajectory.mutable_mask),
        gameplay_mask=_flags(trajectory.gameplay_mask),
        truth=Truth(
            _floats(trajectory.states[held, :, :SCORED_CHANNELS]),
            _flags(terminals[held] & reached),
            _flags(reached),
            _flags(trajectory.mutable_mask),
        ),
    )


def join(batches: Sequence[Windows], entities: int | None = None) -> Windows:
    """Padded to `entities`, or to the largest."""
    largest = max(each.entities for each in batches)
    if entities is not None and entities < largest:
        raise DatasetError(f"An episode has {largest} entities, so {entities} slots are too few.")

    def stacked(parts: Sequence[Windows | Truth], name: str) -> NDArray[Any]:
        arrays = [getattr(part, name) for part in parts]
        if name in _ENTITY_AXIS:
            arrays = [padded(each, _ENTITY_AXIS[name], entities or largest) for each in arrays]
        return np.concatenate(arrays)

    truths = [each.truth for each in batches]
    return Windows(
        tuple(id for each in batches for id in each.ids),
        tuple(name for each in batches for name in each.scenarios),
        tuple(source for each in batches for source in each.sources),
        truth=Truth(**{each.name: stacked(truths, each.name) for each in fields(Truth)}),
        **{name: stacked(batches, name) for name in INPUTS},
    )


def padded(array: NDArray[Any], axis: int, size: int) -> NDArray[Any]:
    if array.shape[axis] == size:
        return array
    widths = [(0, size - length if at == axis else 0) for at, length in enumerate(array.shape)]
    return np.pad(array, widths)


class _Dice:
    """Seeded by the whole episode, so one who sees only a window cannot repeat the draws."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._state = hashlib.sha256(_floats(trajectory.actions).tobytes())
        self._state.update(_floats(trajectory.states[:, :, :SCORED_CHANNELS]).tobytes())

    def among(self, options: Sequence[int] | NDArray[np.intp]) -> int:
        self._state.update(b".")
        return int(options[int.from_bytes(self._state.digest()[:8], "big") % len(options)])


def _last_context_frame(trajectory: Trajectory, terminals: Flags, dice: _Dice) -> int:
    first, end, key = CONTEXT - 1, len(terminals) - 1, trajectory.key_frame
    if key is not None and first < key <= end:
        allowed = range(max(first, key - STEPS), key)
        # The event comes by step 10 if it can, so that two horizons see what it leads to.
        liked = range(max(first, key - HORIZONS[1]), key)
    elif trajectory.scenario is not None:
        # The published scenarios name no frame: they are staged to follow their first eight.
        return first
    elif end == first + STEPS:
        # The episode is one window as it stands.
        return first
    else:
        allowed = liked = range(first, end)
    ends = np.flatnonzero(terminals[CONTEXT:])[:1] + CONTEXT
    ending = [int(at - horizon) for at in ends for horizon in HORIZONS if at - horizon in allowed]
    if ending and dice.among(range(_ONE_IN)) == 0:
        return dice.among(ending)
    for options in (liked, allowed):
        if whole := range(options.start, min(options.stop, end - STEPS + 1)):
            return dice.among(whole)
    # The episode ends early. The furthest horizon that it can reach should fall on its last frame.
    reaching = (end - horizon for horizon in HORIZONS[:0:-1] if end - horizon in allowed)
    return next(reaching, allowed.start)


def _action_rows(actions: Floats, now: int, dice: _Dice) -> list[int]:
    """Past the episode's end its player seems to play on, so the actions do not show the end.

    Each further action is one that followed the same action elsewhere in the episode.
    """
    rows = list(range(now, min(now + STEPS, len(actions))))
    while len(rows) < STEPS:
        alike = np.flatnonzero((actions[:-1] == actions[rows[-1]]).all(axis=1))
        rows.append(dice.among(alike) + 1 if alike.size else dice.among(range(len(actions))))
    return rows


def _floats(array: NDArray[Any]) -> Floats:
    """A copy with a batch's axis, which does not keep the whole episode in memory."""
    return np.array(array[None], np.float32)


def _flags(array: NDArray[Any]) -> Flags:
    return np.array(array[None], np.bool_)
