"""Single values with their intervals."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from worldboard import _core
from worldboard.stats import _inputs
from worldboard.stats._inputs import Bounds, Over

AGGREGATES = ("mean", "iqm", "median", "optimality_gap")
"""Those that suit any table. "best_run" needs runs that are each one attempt at all the tasks."""


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval, whose ends are None where there is too little data."""

    value: float
    low: float | None
    high: float | None

    @property
    def ci(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (self.low, self.high)


def lower_is_better(aggregate: str) -> bool:
    """Whether the lowest value of this aggregate ranks first."""
    with _inputs.refusals():
        return _core.lower_is_better(str(aggregate))


def estimate(
    scores: ArrayLike,
    aggregate: str = "iqm",
    reps: int = 10_000,
    seed: int = 0,
    *,
    bounds: Bounds | None = None,
    over: Over = "episodes",
    threads: int | None = None,
) -> Estimate:
    """The `iqm`, `mean`, `median`, `optimality_gap` or `best_run` of the scores.

    The interval stays within `bounds`, and leaves room for an outcome too rare to have shown.
    That of `best_run` is over runs, whatever `over` is.
    """
    table = _inputs.table("scores", scores, _inputs.bounds(bounds))
    how = _inputs.resampling(reps, seed, over, threads)
    with _inputs.refusals():
        return Estimate(*_core.estimate(table, str(aggregate), how))


def best_at_k(
    scores: ArrayLike,
    k: int,
    reps: int = 10_000,
    seed: int = 0,
    *,
    bounds: Bounds | None = None,
    over: Over = "episodes",
    threads: int | None = None,
) -> Estimate:
    """Each task's best of `k` runs, averaged over every choice of `k` runs and over tasks.

    With `over="runs"` an attempt is a whole run, so the value is the best of `k` run means.
    """
    table = _inputs.table("scores", scores, _inputs.bounds(bounds))
    k = _inputs.whole_number("k", k, 1, 2**32 - 1)
    how = _inputs.resampling(reps, seed, over, threads)
    with _inputs.refusals():
        return Estimate(*_core.best_at_k(table, k, how))


def pooled_ratio(
    numerators: ArrayLike,
    denominators: ArrayLike,
    reps: int = 10_000,
    seed: int = 0,
    *,
    over: Over = "episodes",
    threads: int | None = None,
) -> Estimate:
    """The sum of the numerators over the sum of the denominators.

    Give two tables of [runs, tasks], or two flat lists with one item for each independent unit.
    """
    tops = _inputs.table_or_column("numerators", numerators)
    bottoms = _inputs.table_or_column("denominators", denominators)
    how = _inputs.resampling(reps, seed, over, threads)
    with _inputs.refusals():
        return Estimate(*_core.pooled_ratio(tops, bottoms, how))


def performance_profile(
    scores: ArrayLike,
    thresholds: ArrayLike,
    reps: int = 2_000,
    seed: int = 0,
    *,
    over: Over = "episodes",
    threads: int | None = None,
) -> list[Estimate]:
    """The share of scores above each threshold. Each interval holds by itself."""
    table, levels = _inputs.table("scores", scores), _inputs.numbers("thresholds", thresholds)
    how = _inputs.resampling(reps, seed, over, threads)
    with _inputs.refusals():
        return [Estimate(*found) for found in _core.performance_profile(table, levels, how)]


def probability_of_improvement(
    a: ArrayLike,
    b: ArrayLike,
    reps: int = 2_000,
    seed: int = 0,
    *,
    over: Over = "episodes",
    threads: int | None = None,
) -> Estimate:
    """The chance that a run of `a` beats a run of `b` on a random task, ties counting half."""
    table_a, table_b = _inputs.table("a", a), _inputs.table("b", b)
    how = _inputs.resampling(reps, seed, over, threads)
    with _inputs.refusals():
        return Estimate(*_core.probability_of_improvement(table_a, table_b, how))
