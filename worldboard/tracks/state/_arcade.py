"""`state-arcade`: windows from the eight shipped games."""

from functools import cache

from worldboard import games, states
from worldboard.states._windows import window_of
from worldboard.tracks import Dataset, Split
from worldboard.tracks.state._batches import Shelf, Task, deal

_WINDOWS_IN_A_BATCH = 32
# Each batch costs a program the start of a container.
_RUNS: dict[Split, int] = {"dev": 3, "test": 6}

_DESCRIPTION = (
    "From 8 frames of a game's state and the next 20 actions, predict where each entity will be "
    "and whether it is alive, in eight games: in ordinary play and in staged scenarios. The games "
    "are our own, in the design of AutoWorldModel-Bench, so scores are not comparable with its "
    "paper's."
)


def make(secret: bytes | None) -> Dataset:
    public = _public()
    shelf = Shelf(dict(public.files), list(public.episodes))
    if secret is not None:
        _fill(shelf, "test", secret)
    return shelf.dataset("State arcade", _DESCRIPTION)


@cache
def _public() -> Shelf:
    shelf = Shelf({})
    _fill(shelf, "dev", None)
    return shelf


def _fill(shelf: Shelf, split: Split, secret: bytes | None) -> None:
    """`dev` is from the first episodes of the public `test` and `scenario` files."""
    runs = _RUNS[split]
    for task in (Task(game, staged) for game in games.NAMES for staged in (False, True)):
        indices = range(runs * _WINDOWS_IN_A_BATCH)
        drawn = (states.draw(task.game, task.kind, index, secret) for index in indices)
        windows = [window for each in drawn if (window := window_of(each))]
        entities = games.info(task.game).max_entities
        for run, dealt in enumerate(deal([each.scenarios[0] for each in windows], runs)):
            shelf.add(split, task, run, [windows[index] for index in dealt], entities)
