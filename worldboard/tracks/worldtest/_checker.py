"""Verifies a generated task from its file alone. It takes nothing from the generator on trust.

Claims about every outcome of chance are proved by search, where "unknown" proves nothing. Claims
about how often something happens are sampled, with random numbers that the task's bytes decide.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from worldboard import queries
from worldboard.autumn import World
from worldboard.errors import InputError
from worldboard.tracks.worldtest._catalogue import CHANCE
from worldboard.tracks.worldtest._luck import with_other_luck
from worldboard.tracks.worldtest._syntax import atoms
from worldboard.tracks.worldtest._task import (
    BELIEF_LIMITS,
    HIDDEN,
    PLAIN_ACTIONS,
    ChangeDetection,
    Grid,
    MaskedFrame,
    Planning,
    Rules,
    every_click,
    load_task,
)

_OPTIONS = 6
_CHANGED_PLAYS = 2
_RANDOM_PLANS, _LUCKY_PLANS = 30, 1
_OTHER_LUCKS, _BAD_LUCKS = 30, 1


class Uncertified(Exception):
    """The task's certificate does not hold. The message says which claim fails."""


def check(file: bytes, rules: Rules) -> None:
    """Raises Uncertified."""
    task, rng = load_task(file), Random(file)
    try:
        match task:
            case MaskedFrame():
                _masked_frame(task)
            case ChangeDetection():
                _change_detection(task, rules.change_detection_calls, rng)
            case Planning():
                _planning(task, rules.planning_calls, rng)
    except InputError as error:
        raise Uncertified(f"it cannot be played: {str(error).rstrip('.')}") from None


def _require(claim: object, otherwise: str) -> None:
    if not claim:
        raise Uncertified(otherwise)


def _masked_frame(task: MaskedFrame) -> None:
    start = World(task.program, task.seed_in_test)
    options, endings = task.options, task.endings or []
    distinct = {str(option) for option in options}
    _require(len(distinct) == len(options) == _OPTIONS, "it has not six distinct options")
    _require(len(task.frames) == len(task.actions) + 1, "it has not one frame for each action")
    for shown, true in zip(task.frames, _replay(start, task.actions), strict=True):
        fits = np.shape(shown) == np.shape(true) and (
            shown == true or np.all((np.array(shown) == HIDDEN) | (np.array(shown) == true))
        )
        _require(fits, "the recording is not what the program shows")

    def covered(frame: Grid) -> Grid:
        rows = (
            [colour for colour, shown in zip(*pair, strict=True) if shown == HIDDEN]
            for pair in zip(frame, task.frames[-1], strict=True)
        )
        return [row for row in rows if row]

    _require(len(endings) == len(options), "an option has no ending that leads to it")
    for option, ending in zip(options, endings, strict=True):
        world = start.clone()
        world.rollout([*task.actions[: -len(ending)], *ending])
        _require(covered(world.render()) == option, "an option is not where its ending leads")

    behind = queries.behind_mask(start, task.actions, task.frames, **BELIEF_LIMITS)
    _require(behind.complete, "chance has too many outcomes behind the mask")
    possible = [covered(frame) for frame in behind.frames]
    fitting = [i for i, option in enumerate(options) if option in possible]
    _require(fitting == [task.answer], "the answer is not the only option that fits")


def _change_detection(task: ChangeDetection, calls: int, rng: Random) -> None:
    original, changed = (World(p, task.seed_in_test) for p in (task.program, task.changed_program))
    witness = task.witness or []
    _require(task.condition is None, "a condition, and not the frames, decides the change")
    _require(0 < len(witness) < calls, "no witness leaves a call for the report")
    first, *frames = _replay(changed, witness)
    _require(first == original.render(), "the changed world has another start")

    belief = queries.Belief(original, **BELIEF_LIMITS)
    verdicts = [belief.observe(*step) for step in zip(witness, frames, strict=True)]
    _require(
        verdicts == ["yes"] * (len(witness) - 1) + ["no"],
        "the witness does not end with its first impossible frame",
    )

    quiet = task.after_step or 0
    _require(0 < quiet < len(witness), "the witness shows the change before its step")
    for actions in _aimless_plays(original.size, calls, _CHANGED_PLAYS, rng):
        before = np.array(original.palette)[original.clone().rollout(actions[:quiet])]
        after = np.array(changed.palette)[changed.clone().rollout(actions)[:quiet]]
        _require(np.array_equal(before, after), "the change can show before its step")


def _planning(task: Planning, horizon: int, rng: Random) -> None:
    start = World(task.program, task.seed_in_test)
    witness, shape = task.witness or [], (start.size, start.size)
    _require(np.shape(task.goal) == np.shape(task.mask) == shape, "the goal is of another size")
    mask = np.array(task.mask, dtype=bool)
    colours = np.array(task.goal)[mask].tolist()
    _require(set(colours) - {start.background}, "the goal shows nothing")
    _require(set(colours) <= set(start.palette), "the goal has a colour that the world lacks")
    wanted = [start.palette.index(colour) for colour in colours]

    def reaches(world: World, actions: Sequence[str]) -> bool:
        return bool((world.clone().rollout(actions)[:, mask] == wanted).all(axis=1).any())

    _require(0 < len(witness) <= horizon, "no witness lies within the horizon")
    _require(reaches(start, witness), "the witness does not reach the goal")
    if set(CHANCE) & set(atoms(task.program)):
        others = with_other_luck(task.program, task.seed_in_test, _OTHER_LUCKS, rng)
        unlucky = sum(not reaches(world, witness) for world in others)
        _require(unlucky <= _BAD_LUCKS, "the witness needs luck")

    waiting, *plays = _aimless_plays(start.size, horizon, _RANDOM_PLANS, rng)
    _require(task.cells_wrong(start.render()), "the goal is met at the start")
    _require(not reaches(start, waiting), "waiting reaches the goal")
    lucky = sum(reaches(start, play) for play in plays)
    _require(lucky <= _LUCKY_PLANS, "random play reaches the goal too often")


def _replay(start: World, actions: Sequence[str]) -> list[Grid]:
    world = start.clone()
    frames = [world.render()]
    for action in actions:
        world.step(action)
        frames.append(world.render())
    return frames


def _aimless_plays(size: int, steps: int, count: int, rng: Random) -> list[list[str]]:
    """Waiting, then random plays: two in three draw a tool evenly, and the third an action."""
    clicks = every_click(size)
    by_action = [*PLAIN_ACTIONS, *clicks]
    by_tool = [*PLAIN_ACTIONS * len(clicks), *clicks]
    pools = (by_action if play % 3 == 2 else by_tool for play in range(count))
    return [["noop"] * steps, *(rng.choices(pool, k=steps) for pool in pools)]
