"""One episode of a game, as the published tensors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worldboard import _core
from worldboard.games._info import ACTIONS, GLOBAL_CHANNELS, STATE_CHANNELS, info, slots

MAX_FRAMES = 128

_Floats = NDArray[np.float32]
_Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Playthrough:
    game: str
    policy: str
    scenario: str | None
    key_frame: int | None
    """The first frame that shows a scenario's event."""
    registry: _Floats
    """[N, 34]."""
    states: _Floats
    """[T, N, 23]."""
    actions: _Floats
    """[T, 7]. `actions[t]` leads from `states[t]` to `states[t + 1]`."""
    globals: _Floats
    """[T, 17]."""
    terminals: _Flags
    """[T]. True at the last frame if the game ended there, and was not merely cut off."""
    mutable_mask: _Flags
    """[N]."""
    gameplay_mask: _Flags
    """[N, 14]."""
    action_masks: _Flags
    """[T, 7]."""
    global_masks: _Flags
    """[T, 17]."""
    rewards: _Floats
    """[T]. The points won on reaching each frame."""
    type_ids: NDArray[np.int64]
    """[N]."""
    slot_ids: NDArray[np.int64]
    """[N]."""


def play(
    name: str,
    seed: int,
    *,
    scenario: str | None = None,
    policy: str | None = None,
    max_frames: int = MAX_FRAMES,
    actions: ArrayLike | None = None,
) -> Playthrough:
    """The seed settles the game, and the policy if none is named. Raises ValueError.

    `actions`, [K, 7], are taken first, and the policy plays on from there. A scenario always
    has 28 frames.
    """
    if not 0 <= seed < 2**128:
        raise ValueError(f"The seed is {seed}, but must be from 0 to 2**128 - 1.")
    if max_frames < 1:
        raise ValueError(f"max_frames is {max_frames}, but must be at least 1.")
    if scenario is not None and actions is not None:
        raise ValueError("A scenario brings its own actions. Leave out `scenario` or `actions`.")
    game, shared = info(name), slots(name)
    policy, key_frame, (states, taken, globals_, rewards), terminals = _core.game_play(
        name, seed, scenario, policy, _pressed(actions), max_frames
    )
    frames = len(terminals)
    heeded = np.array([action in (*game.buttons, "idle") for action in ACTIONS])
    return Playthrough(
        game=name,
        policy=policy,
        scenario=scenario,
        key_frame=key_frame,
        registry=shared.registry.copy(),
        states=states.reshape(frames, -1, STATE_CHANNELS),
        actions=taken.reshape(frames, -1),
        globals=globals_.reshape(frames, -1),
        terminals=terminals,
        mutable_mask=shared.mutable_mask.copy(),
        gameplay_mask=shared.gameplay_mask.copy(),
        action_masks=heeded[None].repeat(frames, 0),
        global_masks=(np.arange(GLOBAL_CHANNELS) < len(game.globals))[None].repeat(frames, 0),
        rewards=rewards,
        type_ids=shared.type_ids.copy(),
        slot_ids=np.arange(game.max_entities, dtype=np.int64),
    )


def _pressed(actions: ArrayLike | None) -> _Flags:
    if actions is None:
        return np.zeros(0, np.bool_)
    given = np.asarray(actions, np.float32)
    if given.shape[1:] != (len(ACTIONS),):
        raise ValueError(
            f"`actions` has shape {list(given.shape)}, but must be [steps, {len(ACTIONS)}], with a "
            f"0 or 1 for each of {', '.join(ACTIONS)}."
        )
    return (given > 0.5).ravel()
