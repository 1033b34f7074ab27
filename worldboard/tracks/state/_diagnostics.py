"""A result's figures by horizon, game and scenario, with intervals from pooling resamples."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from worldboard.schemas import CurvePoint, Group, Result
from worldboard.states._windows import HORIZONS
from worldboard.tracks import Played
from worldboard.tracks.state import _counts as c
from worldboard.tracks.state._pooling import (
    Numbers,
    Tally,
    figures,
    over_horizons,
    tasks_of,
    weighted_mean,
)

_RESAMPLES = 1000
_DECIMALS = 6
_NORMAL = 1.96
_STUDENT = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}
_MODELS_OWN = ("composite", "position_l1", "alive_f1", "terminal_f1", "skill")


@dataclass(frozen=True)
class _Pooled:
    figures: Mapping[str, Numbers]
    """[1 + resamples, predictors, horizons]. The first row is of the batches as they are."""
    batches: int
    freedom: int


def refine(result: Result, played: Played) -> Result:
    tasks = tasks_of(played)
    pooled = {task.name: _resampled(task.whole, seed) for seed, task in enumerate(tasks)}
    overall = _Scope(list(pooled.values()))
    curves = overall.curves()
    groups = {grouping: dict(each) for grouping, each in result.diagnostics.groups.items()}
    for grouping, key in (("family", "game"), ("windows", "kind")):
        for name, group in groups[grouping].items():
            scope = _Scope([pooled[task.name] for task in tasks if getattr(task, key) == name])
            groups[grouping][name] = group.model_copy(update={"measures": scope.measures()})
            if grouping == "family":
                curves |= scope.curves(f"game:{name}/", _MODELS_OWN)
    for name, each in pooled.items():
        scope = _Scope([each])
        groups.setdefault("task", {})[name] = scope.group()
        curves |= scope.curves(f"task:{name}/", _MODELS_OWN)
    for seed, task in enumerate(tasks):
        for name, tally in task.scenarios.items():
            scope = _Scope([_resampled(tally, seed)])
            groups.setdefault("scenario", {})[f"{task.game}/{name}"] = scope.group()
            curves |= scope.curves(f"scenario:{task.game}/{name}/", _MODELS_OWN)
    update = {"measures": overall.measures(), "measured": {}, "curves": curves, "groups": groups}
    return result.model_copy(update={"diagnostics": result.diagnostics.model_copy(update=update)})


def _resampled(tally: Tally, seed: int) -> _Pooled:
    """A resample is one batch short, which makes up for the small spread of a few (Rao and Wu)."""
    counts = tally.counts[tally.counts[:, 0, 0, c.ENTITIES] > 0]
    totals = np.zeros((1 + _RESAMPLES, *c.SHAPE))
    for batch in counts:
        totals[0] += batch
    # numpy keeps this generator's stream fixed, as evidence needs.
    dice = np.random.RandomState(seed)
    for _ in range(max(1, len(counts) - 1)):
        totals[1:] += counts[dice.randint(len(counts), size=_RESAMPLES, dtype=np.int64)]
    # A resample that misses a few endings says nothing of them, and is no F1 of 1.
    endings = totals[..., c.END_HITS : c.END_MISSES + 1]
    endings[:] = np.where(endings.any(axis=-1, keepdims=True), endings, endings[0])
    return _Pooled(figures(totals), len(counts), len(counts) - 1)


class _Scope:
    """Some tasks, each of which counts the same."""

    def __init__(self, tasks: Sequence[_Pooled]) -> None:
        self._batches = sum(task.batches for task in tasks)
        self._freedom = sum(task.freedom for task in tasks) * all(task.freedom for task in tasks)
        self._by_horizon: dict[str, Numbers] = {}
        self._final: dict[str, Numbers] = {}
        for metric in tasks[0].figures:
            each = np.array([task.figures[metric] for task in tasks])
            for table, values in ((self._by_horizon, each), (self._final, over_horizons(each))):
                mean = weighted_mean(values, [1.0] * len(tasks))
                table[metric] = mean[:, 0]
                for at, baseline in enumerate(c.PREDICTORS[1:], 1):
                    if metric == "composite":
                        table[baseline] = mean[:, at]
                    elif metric == "position_l1":
                        table[f"{baseline}_{metric}"] = mean[:, at]
        for table in (self._by_horizon, self._final):
            room = 1 - table["copy_last"]
            gain = table["composite"] - table["copy_last"]
            table["skill"] = gain / np.where(room > 1e-9, room, np.nan)

    def curves(
        self, prefix: str = "", names: Sequence[str] | None = None
    ) -> dict[str, list[CurvePoint]]:
        return {
            prefix + name: [
                CurvePoint(
                    at=horizon,
                    value=_rounded(values[0]),
                    episodes=self._batches,
                    ci=self._interval(name, values),
                )
                for horizon, values in zip(HORIZONS, self._by_horizon[name].T, strict=True)
                if not math.isnan(values[0])
            ]
            for name in names or self._by_horizon
        }

    def measures(self) -> dict[str, float]:
        """The horizons weighed as in the score."""
        known = {name: each[0] for name, each in self._final.items() if not math.isnan(each[0])}
        if interval := self._interval("skill", self._final["skill"]):
            known["skill_low"], known["skill_high"] = interval
        return {name: _rounded(value) for name, value in known.items()}

    def group(self) -> Group:
        values = self._final["composite"]
        return Group(
            score=_rounded(values[0]),
            ci=self._interval("composite", values),
            episodes=self._batches,
            measures=self.measures(),
        )

    def _interval(self, name: str, values: Numbers) -> tuple[float, float] | None:
        """Percentiles, stretched to Student's width, and no less than his plain interval."""
        value, resamples = values[0], np.sort(values[1:][~np.isnan(values[1:])])
        if not self._freedom or math.isnan(value) or len(resamples) < 2:
            return None
        tail, errors = len(resamples) // 40, (resamples - value).tolist()
        deviation = math.sqrt(math.fsum(error * error for error in errors) / len(errors))
        below, above = (
            _student(self._freedom) * max(deviation, distance / _NORMAL)
            for distance in (-errors[tail], errors[-1 - tail])
        )
        low = _rounded(max(value - below, -math.inf if name == "skill" else 0))
        high = _rounded(min(value + above, math.inf if name.endswith("position_l1") else 1))
        return (low, high) if low < high else None


def _student(freedom: int) -> float:
    """The 97.5% point of t. Past the table, by Fisher's expansion."""
    return (
        _STUDENT.get(freedom) or _NORMAL + (2.372 + (2.823 + 2.556 / freedom) / freedom) / freedom
    )


def _rounded(value: float) -> float:
    return round(float(value), _DECIMALS) + 0.0
