"""Films a context from the middle of one of the eight games, and two futures from it."""

import numpy as np

from worldboard import games
from worldboard.tracks._dice import Dice
from worldboard.tracks.video._arcade._bodies import SIDE
from worldboard.tracks.video._arcade._filming import CONTEXT, HORIZON
from worldboard.tracks.video._rollouts import Floats, Rollout

# Frames to a game's step. At full speed a thing leaves its own outline in one frame, and models
# that miss by a little would tie with those that miss by much.
_SLOWED = 4
# The film starts late in a step, so that the first action finishes the context's last step.
_FILMED = slice(_SLOWED - 1, _SLOWED - 1 + CONTEXT + HORIZON)
_SHARED_STEPS = 2
_STEPS = -(-_FILMED.stop // _SLOWED)
# Further than anything moves in a step: it has been put somewhere new.
_LEAP = 0.15
_ALIVE = 2
# These games heed up and down too, but seldom to much effect within a rollout.
_SIDEWAYS = ("kong", "platformer", "racer")

_Plan = list[tuple[str, ...]]
"""The buttons held at each step."""


def film_game_twins(name: str, game: games.GameInfo, dice: Dice) -> list[Rollout]:
    while not (twins := _try_twins(name, game, dice)):
        pass
    return twins


def _try_twins(name: str, game: games.GameInfo, dice: Dice) -> list[Rollout]:
    """None if the game ends, the player dies before the futures part, or they end alike."""
    seed = dice.between(0, 2**64 - 1) << 64 | dice.between(0, 2**64 - 1)
    opening = games.play(game.name, seed, policy="skilled", max_frames=dice.between(10, 50)).actions
    rollouts = []
    for index, plan in enumerate(_plans(game, dice)):
        pressed = np.array([[button in held for button in game.actions] for held in plan])
        actions = np.concatenate([opening, pressed])
        played = games.play(game.name, seed, actions=actions, max_frames=len(actions) + 1)
        states = played.states[len(opening) :]
        if len(states) <= _STEPS or not states[: _SHARED_STEPS + 1, 0, _ALIVE].all():
            return []
        frames = games.render(game.name, played.registry, _slowed(states)[_FILMED], SIDE)
        joystick = _joystick(plan).repeat(_SLOWED, axis=0)[_FILMED]
        rollouts.append(
            Rollout(
                f"{name}{index}",
                frames[:CONTEXT],
                joystick[CONTEXT:],
                frames[CONTEXT:],
                twin_of=f"{name}{1 - index}",
            )
        )
    first, second = rollouts
    return [] if np.array_equal(first.truth[-1], second.truth[-1]) else rollouts


def _plans(game: games.GameInfo, dice: Dice) -> list[_Plan]:
    """Both hold one direction through the context. One turns at once, and the other a step on."""
    directions = ["left", "right"] if game.name in _SIDEWAYS else ["left", "right", "up", "down"]
    first, *others = dice.shuffled([each for each in directions if each in game.buttons])
    triggers = [each for each in ("fire", "jump") if each in game.buttons]
    plans: list[_Plan] = []
    for turns_at, direction in enumerate((others[0], others[-1]), _SHARED_STEPS):
        held = (direction, *triggers) if dice.between(0, 2) == 0 else (direction,)
        plans.append([(first,) if step < turns_at else held for step in range(_STEPS)])
    return dice.shuffled(plans)


def _joystick(plan: _Plan) -> Floats:
    """In the other scenes' three numbers: rightwards, downwards, and the trigger."""
    rows = [
        [
            ("right" in held) - ("left" in held),
            ("down" in held) - ("up" in held),
            "fire" in held or "jump" in held,
        ]
        for held in plan
    ]
    return np.array(rows, np.float32)


def _slowed(states: Floats) -> Floats:
    """Things glide from each step to the next. All else changes as the step ends."""
    before, after = states[:-1], states[1:]
    moves = after[..., :2] - before[..., :2]
    # The short way, for what crosses an edge.
    moves -= moves.round()
    moves[np.abs(moves).max(axis=-1) > _LEAP] = 0
    frames = before[:, None].repeat(_SLOWED, axis=1)
    shares = np.arange(1, _SLOWED + 1, dtype=np.float32) / _SLOWED
    frames[..., :2] += moves[:, None] * shares[:, None, None]
    frames[:, -1] = after
    return frames.reshape(-1, *states.shape[1:])
