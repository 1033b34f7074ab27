"""From batches' counts to a task's figures. Counts are added first, and divided last."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from worldboard.states._scoring import WEIGHTS
from worldboard.tracks import Played
from worldboard.tracks.state import _counts as c
from worldboard.tracks.state._counts import Counts
from worldboard.tracks.state._storage import Label

_POSITION, _ALIVE = 0.9, 0.1

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Tally:
    """The batches of a task, or of one scenario in it."""

    counts: Counts
    """[batches, predictors, horizons, fields]"""
    lost: NDArray[np.bool_]


@dataclass(frozen=True)
class PlayedTask:
    name: str
    game: str
    kind: str
    places: list[int]
    """Of its batches among those played."""
    whole: Tally
    scenarios: dict[str, Tally]


def tasks_of(played: Played) -> list[PlayedTask]:
    places = defaultdict(list)
    for place, (episode, _) in enumerate(played):
        places[episode.task].append(place)
    return [_task(played, each) for each in places.values()]


def _task(played: Played, places: list[int]) -> PlayedTask:
    parts = [c.by_scenario(played[place][1].measures) for place in places]
    scored = [Label.of(played[place][0]).scored for place in places]
    lost = np.array([bool(size and not part) for size, part in zip(scored, parts, strict=True)])

    def tally(*names: str) -> Tally:
        zero = np.zeros(c.SHAPE)
        rows = np.array([sum((part.get(name, zero) for name in names), zero) for part in parts])
        # Nobody counted a lost batch's scenarios, so each gets its usual share.
        answered = sum(size for size, part in zip(scored, parts, strict=True) if part)
        share = rows[:, 0, 0, c.ENTITIES].sum() / answered if answered else 1.0
        for row in np.flatnonzero(lost):
            rows[row] = c.worst(scored[row] * share)
        return Tally(rows, lost)

    names = sorted({name for part in parts for name in part})
    episode = played[places[0]][0]
    scenarios = {name: tally(name) for name in names if name}
    kind = episode.groups["windows"]
    return PlayedTask(episode.task, episode.family, kind, places, tally(*names), scenarios)


def figures(totals: Counts) -> dict[str, Numbers]:
    """Each is [..., predictors, horizons], and NaN where nothing was counted."""
    entities = np.where(totals[..., c.ENTITIES] > 0, totals[..., c.ENTITIES], np.nan)
    unknown = 0 * entities
    alive = _f1(totals[..., c.ALIVE_HITS], totals[..., c.ALIVE_MISSES]) + unknown
    # Without the baselines' counts there were no answers, and so no flags to be right about.
    unanswered = unknown[..., 1:2, :]
    position_l1 = totals[..., c.DISTANCE] / entities
    return {
        "composite": _POSITION * np.maximum(0, 1 - position_l1) + _ALIVE * alive,
        "position_l1": position_l1,
        "alive_f1": alive,
        "terminal_f1": _f1(totals[..., c.END_HITS], totals[..., c.END_MISSES]) + unanswered,
    }


def over_horizons(values: Numbers) -> Numbers:
    return weighted_mean(np.moveaxis(values, -1, 0), list(WEIGHTS.values()))


def weighted_mean(values: Numbers, weights: list[float]) -> Numbers:
    """Over the first axis, without the NaNs. Added in turn, so that every machine agrees."""
    total = weight = np.zeros(values.shape[1:])
    for each, share in zip(values, weights, strict=True):
        known = ~np.isnan(each)
        total, weight = total + share * np.where(known, each, 0), weight + share * known
    return np.asarray(total / np.where(weight > 0, weight, np.nan))


def pool(played: Played) -> list[float]:
    values = [0.0] * len(played)
    for task in tasks_of(played):
        for place, value in zip(task.places, _influences(task.whole), strict=True):
            values[place] = float(value)
    return values


def _influences(tally: Tally) -> Numbers:
    """The task's composite, plus each batch's pull on it.

    So their mean is the pooled composite, and resampling them is, to first order, pooling again.
    """
    totals = sum(tally.counts, np.zeros(c.SHAPE))
    found = figures(totals)
    pooled = float(over_horizons(found["composite"][0]))
    pulls = np.full((len(WEIGHTS), len(tally.counts)), np.nan)
    for at, total in enumerate(totals[0]):
        if not total[c.ENTITIES]:
            continue
        own = tally.counts[:, 0, at].T
        position_l1 = found["position_l1"][0, at]
        # Past an error of 1, the composite no longer heeds positions.
        error = (own[c.DISTANCE] - position_l1 * own[c.ENTITIES]) * (position_l1 < 1)
        flags = 2 * own[c.ALIVE_HITS] + own[c.ALIVE_MISSES]
        hits = 2 * own[c.ALIVE_HITS] - found["alive_f1"][0, at] * flags
        pulls[at] = _ALIVE * hits / max(flags.sum(), 1) - _POSITION * error / total[c.ENTITIES]
    values = pooled + len(tally.counts) * over_horizons(pulls.T)
    return _with_mean(np.where(tally.lost, 0, np.clip(values, 0, 1)), pooled, ~tally.lost)


def _with_mean(values: Numbers, mean: float, preferred: NDArray[np.bool_]) -> Numbers:
    """Moves values within 0..1, each by its room, and the others only if those have too little."""
    for movable in (preferred, ~preferred):
        gap = mean * len(values) - sum(values.tolist())
        room = (1 - values if gap > 0 else values) * movable
        if abs(gap) > 1e-12 and (total := sum(room.tolist())):
            values = values + room * np.clip(gap / total, -1, 1)
    return np.clip(values, 0, 1)


def _f1(hits: Numbers, misses: Numbers) -> Numbers:
    flags = 2 * hits + misses
    return np.where(flags > 0, 2 * hits / np.where(flags > 0, flags, 1), 1.0)
