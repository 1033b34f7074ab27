"""Tries a data set's programs, so that a broken one is found before an agent meets it."""

import random
from collections.abc import Iterator
from pathlib import Path

from worldboard.autumn import AutumnError, World
from worldboard.errors import DatasetError
from worldboard.tracks.worldtest._task import PLAIN_ACTIONS, every_click

_RANDOM_PLAYS = 3
_RANDOM_STEPS = 100


def check_program(path: Path, source: str, seed: int) -> int:
    """Play the program, and return the size of its grid. Raises DatasetError."""
    try:
        start = World(source, seed)
        for _ in _trial_states(start):
            pass
    except AutumnError as error:
        raise DatasetError(
            f"{path}, {str(error).rstrip('.')}. Correct the program, or remove its tasks."
        ) from None
    return start.size


def check_condition(path: Path, condition: str, source: str, seed: int) -> None:
    """Evaluate the condition all over a program that has passed `check_program`."""
    try:
        for world in _trial_states(World(source, seed, condition=condition)):
            world.condition_holds()
    except AutumnError as error:
        raise DatasetError(
            f"{path}: {str(error).rstrip('.')}. `condition` must be an Autumn expression over "
            "the changed program's variables that is true once the change shows."
        ) from None


def _trial_states(start: World) -> Iterator[World]:
    """The start, every action from there, and the states of some random play."""
    yield start
    clicks = every_click(start.size)
    plays = [[action, "noop"] for action in (*PLAIN_ACTIONS, *clicks)]
    rng = random.Random(0)
    for _ in range(_RANDOM_PLAYS):
        kinds = rng.choices([PLAIN_ACTIONS, clicks], weights=[3, 1], k=_RANDOM_STEPS)
        plays.append([rng.choice(kind) for kind in kinds])
    for actions in plays:
        world = start.clone()
        for action in actions:
            world.step(action)
            yield world
