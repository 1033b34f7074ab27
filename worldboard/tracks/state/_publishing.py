"""An organiser's episodes as a data set. They pass through the disk, so memory stays flat."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from worldboard.errors import DatasetError
from worldboard.states import Trajectory
from worldboard.states._windows import CONTEXT, Flags, Windows, join, window_of
from worldboard.tracks import Dataset, Split
from worldboard.tracks._spool import Spool
from worldboard.tracks.state._batches import Shelf, Task, deal
from worldboard.tracks.state._protocol import MOST_ENTITIES
from worldboard.tracks.state._secrecy import Screen, unborn_in, veiled
from worldboard.tracks.state._storage import dump, load

_USUAL_RUNS = 6
_MOST_WINDOWS, _MOST_SLOTS = 256, 256 * 52
"""In a batch."""
_MOST_SAMPLES, _WINDOWS_FOR_A_SAMPLE = 8, 10
_FAR = 2.0
"""An entity may leave the unit square, but not by a whole field."""


@dataclass(frozen=True)
class Source:
    """One file's episodes."""

    game: str
    trajectories: Iterable[Trajectory]
    scenarios: bool = False
    entities: int | None = None
    """The most that the game has, if that is known."""


@dataclass
class _Pile:
    """A task's windows, waiting until it is known how many batches they make."""

    task: Task
    entities: int = 0
    veil: bool = False
    off_the_field: int = 0
    """Windows whose positions seem to be in other units."""
    windows: Spool = field(default_factory=Spool)
    scenarios: list[str | None] = field(default_factory=list)
    unborn: list[Flags] = field(default_factory=list)

    def add(self, window: Windows, unborn: Flags) -> None:
        self.windows[str(len(self.windows))] = dump(window)
        self.scenarios.append(window.scenarios[0])
        self.unborn.append(unborn)
        self.off_the_field += _is_off_the_field(window)
        self.entities = max(self.entities, window.entities)

    def shelve(self, shelf: Shelf, split: Split, runs: int) -> None:
        for run, dealt in enumerate(deal(self.scenarios, runs)):
            windows = [load(self.windows[str(at)]) for at in dealt]
            if self.veil:
                windows = [
                    veiled(join([each], self.entities), self.unborn[at])
                    for at, each in zip(dealt, windows, strict=True)
                ]
            shelf.add(split, self.task, run, windows, self.entities)

    @property
    def fewest_runs(self) -> int:
        return math.ceil(len(self.windows) / min(_MOST_WINDOWS, _MOST_SLOTS // self.entities))


def build(
    title: str, sources: Iterable[Source], *, hidden: bool, notes: Sequence[str] = ()
) -> Dataset:
    """A game's sources come together. `notes` is read last. Raises DatasetError."""
    shelf, left_out = Shelf(Spool()), Counter[str]()
    samples: list[_Pile] = []
    ranked: list[_Pile] = []
    for game, own in groupby(sources, key=lambda source: source.game):
        sample, *tasks = _pile_up(game, own, left_out, hidden=hidden)
        samples += [sample] * bool(sample.windows)
        ranked += [each for each in tasks if each.windows]
    if not ranked:
        raise DatasetError(
            f"No window is left to score. {_reasons(left_out)} Give episodes of more than "
            f"{CONTEXT} frames, in which something is mutable."
        )
    usual = min(_USUAL_RUNS, *(len(each.windows) for each in ranked))
    runs = max(usual, *(each.fewest_runs for each in ranked))
    for pile in samples:
        pile.shelve(shelf, "dev", 1)
    for pile in ranked:
        pile.shelve(shelf, "test" if hidden else "dev", runs)
    sentences = [_introduce(ranked), _on_units(ranked), *notes, _reasons(left_out)]
    return shelf.dataset(title, " ".join(filter(None, sentences)))


def _pile_up(
    game: str, sources: Iterable[Source], left_out: Counter[str], *, hidden: bool
) -> list[_Pile]:
    """The public samples, the test windows and the scenarios' windows."""
    piles = sample, test, staged = [_Pile(Task(game, each)) for each in (False, False, True)]
    screen, entities = Screen(), 0
    for source in sources:
        pile, entities = staged if source.scenarios else test, max(entities, source.entities or 0)
        for trajectory in source.trajectories:
            # No secret chooses the samples, so importing again shows no more.
            wanted = min(_MOST_SAMPLES, math.ceil(len(test.windows) / _WINDOWS_FOR_A_SAMPLE))
            public = hidden and pile is test and len(sample.windows) < wanted
            if (window := window_of(trajectory)) is None:
                left_out[f"as they have {CONTEXT} frames or fewer"] += 1
                continue
            unborn = unborn_in(window, trajectory)
            if not window.mutable_mask.any():
                left_out["as nothing in them is mutable"] += 1
            elif hidden and not screen.admits(window, unborn, public=public):
                left_out["as a hidden future would be handed out"] += 1
            else:
                (sample if public else pile).add(window, unborn)
    entities = max(entities, *(each.entities for each in piles))
    if entities > MOST_ENTITIES:
        raise DatasetError(
            f"{game} has {entities:,} entities, and a model's answer has room for "
            f"{MOST_ENTITIES:,}. Leave out those that do not matter."
        )
    for pile in piles:
        pile.entities, pile.veil = entities, screen.slots_tell
    return piles


def _introduce(ranked: Sequence[_Pile]) -> str:
    windows = sum(len(each.windows) for each in ranked)
    games = ", ".join(dict.fromkeys(each.task.game for each in ranked))
    veil = " Slots in which nothing has lived yet are blank, as they could tell what will spawn."
    return (
        f"From {CONTEXT} frames of a game's state and the next 20 actions, predict where each "
        f"entity will be and whether it is alive. Games: {games}. Windows, one from each episode: "
        f"{windows:,}.{veil * any(each.veil for each in ranked)}"
    )


def _is_off_the_field(window: Windows) -> bool:
    last = window.states[0, -1]
    living = last[window.mutable_mask[0] & (last[:, 2] > 0.5)]
    return bool(2 * (abs(living[:, :2]) > _FAR).any(axis=1).sum() > len(living))


def _on_units(ranked: Sequence[_Pile]) -> str:
    far = [each.task.game for each in ranked if 2 * each.off_the_field > len(each.windows)]
    return bool(far) * (
        f"Positions lie far outside 0..1 in {', '.join(dict.fromkeys(far))}. The composite tells "
        "no errors over 1 apart, so divide x and y by the field's size before importing."
    )


def _reasons(left_out: Counter[str]) -> str:
    return " ".join(f"Episodes left out {why}: {count:,}." for why, count in left_out.items())
