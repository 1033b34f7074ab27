"""Seeded tables of scores whose truth is known, and how often intervals hold it.

Trials draw new task means, so a figure is an average over benchmarks. A withheld interval counts
as a miss.
"""

import json
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from worldboard import stats

Floats = NDArray[np.float64]
Luck = NDArray[np.int64]

ENTRIES = 20
REPS = 500
# Luck is one of these many quantiles, so every truth is a finite sum and needs no simulating.
QUANTILES = 1000
EVERY_LUCK = np.arange(QUANTILES)[:, None]
NORMAL = np.array([NormalDist().inv_cdf((i + 0.5) / QUANTILES) for i in range(QUANTILES)])
LOGNORMAL = np.exp(0.6 * NORMAL) / np.exp(0.6 * NORMAL).mean()
# The share of an episode's luck that is its run's, where runs move all tasks together.
RUN_SHARE = 0.25
POPULATION = 100_000

TASK_MEANS: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "uniform": lambda random, tasks: random.uniform(0.1, 0.9, tasks),
    "hard": lambda random, tasks: random.beta(1, 3, tasks),
    "split": lambda random, tasks: random.beta(0.5, 0.4, tasks),
    "alike": lambda random, tasks: random.uniform(0.5, 0.6, tasks),
}

REAL_RLIABLE = """
import json, sys
import numpy as np
from rliable import library, metrics

tables, reps, statistic = json.load(sys.stdin)
aggregate = getattr(metrics, f"aggregate_{statistic}")
np.random.seed(0)
_, ends = library.get_interval_estimates(
    dict(enumerate(np.array(tables))), lambda scores: np.array([aggregate(scores)]), reps=reps
)
json.dump([each.ravel().tolist() for each in ends.values()], sys.stdout)
"""


@dataclass(frozen=True)
class Kind:
    """A kind of score: what a task with a given mean yields for a given draw of luck."""

    name: str
    of: Callable[[Floats, Luck], Floats]
    bounds: tuple[float, float] | None = None


KINDS = (
    Kind("0/1", lambda means, luck: (QUANTILES - luck - 0.5 < means * QUANTILES) * 1.0, (0, 1)),
    Kind("normal", lambda means, luck: means + 0.15 * NORMAL[luck]),
    Kind("skewed", lambda means, luck: means * LOGNORMAL[luck]),
)


@dataclass(frozen=True)
class Cell:
    kind: Kind
    runs: int
    tasks: int
    over: stats.Over = "episodes"
    means: str = "uniform"

    def luck(self, random: np.random.Generator, tables: int, extra_runs: int = 0) -> Luck:
        shape = (tables, self.runs + extra_runs, self.tasks)
        if self.over != "runs":
            return random.integers(QUANTILES, size=shape)
        of_runs = random.normal(0, RUN_SHARE**0.5, (*shape[:2], 1))
        luck = random.normal(of_runs, (1 - RUN_SHARE) ** 0.5, shape)
        return np.searchsorted((NORMAL[1:] + NORMAL[:-1]) / 2, luck)

    def rivals(self, means: Floats, luck: Luck) -> tuple[Floats, Floats]:
        """An entry's table, and that of one a fifth worse."""
        return self.kind.of(means, luck[0]), self.kind.of(0.8 * means, luck[1])


def aggregate(name: str, a: Floats, b: Floats, cell: Cell, **how: int) -> stats.Estimate:
    return stats.estimate(a, name, bounds=cell.kind.bounds, over=cell.over, threads=1, **how)


# Each takes an entry's table, a rival's, the cell, and `reps` and `seed`.
STATISTICS: dict[str, Callable[..., stats.Estimate]] = {
    **{name: partial(aggregate, name) for name in stats.AGGREGATES},
    "improvement": lambda a, b, cell, **how: stats.probability_of_improvement(
        a, b, over=cell.over, threads=1, **how
    ),
    "best of 3": lambda a, b, cell, **how: stats.best_at_k(
        a, 3, bounds=cell.kind.bounds, over=cell.over, threads=1, **how
    ),
    "pooled ratio": lambda a, b, cell, **how: stats.pooled_ratio(
        a, 1 + np.abs(b), over=cell.over, threads=1, **how
    ),
    "profile at 0.5": lambda a, b, cell, **how: stats.performance_profile(
        a, [0.5], over=cell.over, threads=1, **how
    )[0],
    "compare: difference": lambda a, b, cell, **how: compared(a, b, cell).difference,
    "compare: improvement": lambda a, b, cell, **how: compared(a, b, cell).improvement,
    "compare: one task": lambda a, b, cell, **how: compared(a[:, :1], b[:, :1], cell).tasks[0],
}


def compared(a: Floats, b: Floats, cell: Cell) -> stats.Comparison:
    return stats.compare(a, b, bounds=cell.kind.bounds, over=cell.over)


def truth(statistic: str, cell: Cell, means: Floats) -> float:
    if cell.over == "tasks":
        return truth_of_population(statistic, cell.kind, cell.runs, cell.means)
    if statistic == "median":
        return float(np.median(means))
    return value(statistic, *cell.rivals(means, np.stack([EVERY_LUCK, EVERY_LUCK])), cell)


@cache
def truth_of_population(statistic: str, kind: Kind, runs: int, means: str) -> float:
    random, cell = np.random.default_rng(0), Cell(kind, runs, POPULATION, "tasks")
    tables = cell.rivals(TASK_MEANS[means](random, POPULATION), cell.luck(random, 2))
    return value(statistic, *tables, cell)


def value(statistic: str, a: Floats, b: Floats, cell: Cell) -> float:
    if statistic in ("mean", "compare: difference"):
        return float(a.mean() - b.mean() * (statistic != "mean"))
    found = STATISTICS[statistic.replace("compare: improvement", "improvement")]
    return found(a, b, cell, reps=1).value


def trials_of(statistic: str, cell: Cell, trials: int) -> Iterator[tuple[Floats, Floats, float]]:
    """Two tables and the truth."""
    random = np.random.default_rng([cell.runs, cell.tasks, KINDS.index(cell.kind)])
    # A truth can cost more than an interval, so trials share a benchmark. The median's coverage
    # depends too much on the benchmark for that.
    sharing = 1 if statistic == "median" or cell.over == "tasks" else 40
    for trial in range(trials):
        if trial % sharing == 0:
            means = TASK_MEANS[cell.means](random, cell.tasks).round(3)
            true = truth(statistic, cell, means)
        yield *cell.rivals(means, cell.luck(random, 2)), true


def holds(low: float | None, true: float, high: float | None) -> bool:
    return low is not None and high is not None and low - 1e-9 <= true <= high + 1e-9


def coverage(statistic: str, cell: Cell, trials: int) -> float:
    held = 0
    for seed, (a, b, true) in enumerate(trials_of(statistic, cell, trials)):
        found = STATISTICS[statistic](a, b, cell, reps=REPS, seed=seed)
        held += holds(found.low, true, found.high)
    return held / trials


def percentile_interval(table: Floats, statistic: str, picks: Luck) -> Floats:
    """rliable's method: `picks` holds n runs of each task for each resample."""
    scores = np.minimum(table, 1) if statistic == "optimality_gap" else table
    resamples = scores.astype(np.float32).ravel().take(picks)
    if statistic == "iqm":
        cut = table.size // 4
        replicates = np.sort(resamples.reshape(REPS, -1))[:, cut:-cut].mean(axis=1)
    elif statistic == "median":
        replicates = np.median(resamples.sum(axis=1).astype(float) / len(table), axis=1)
    else:
        replicates = resamples.mean(axis=(1, 2))
    ends = np.percentile(replicates.astype(float), [2.5, 97.5]).round(6)
    return 1 - ends[::-1] if statistic == "optimality_gap" else ends


def percentile_coverage(statistic: str, cell: Cell, trials: int) -> float:
    random, held = np.random.default_rng(0), 0
    for trial, (table, _, true) in enumerate(trials_of(statistic, cell, trials)):
        if trial % 20 == 0:
            runs = random.integers(cell.runs, size=(REPS, cell.runs, cell.tasks))
            picks = runs * cell.tasks + np.arange(cell.tasks)
        low, high = percentile_interval(table, statistic, picks)
        held += holds(low, true, high)
    return held / trials


def rliable_coverage(python: Path, statistic: str, cell: Cell, trials: int) -> float:
    tables, _, truths = zip(*trials_of(statistic, cell, trials), strict=True)
    asked = json.dumps([np.array(tables).tolist(), REPS, statistic])
    answer = subprocess.check_output([python, "-c", REAL_RLIABLE], input=asked, text=True)
    ends = json.loads(answer)
    return (
        sum(holds(low, true, high) for (low, high), true in zip(ends, truths, strict=True)) / trials
    )


def agreement_coverage(entries: int, correlation: float, trials: int) -> float:
    random, held = np.random.default_rng(entries), 0
    true = 6 / np.pi * np.arcsin(correlation / 2)
    for _ in range(trials):
        x, noise = random.normal(size=(2, entries))
        found = stats.rank_agreement(x, correlation * x + (1 - correlation**2) ** 0.5 * noise)
        held += found is not None and holds(found.low, true, found.high)
    return held / trials


def rank_coverage(
    by: str, cell: Cell, board: str, spread: float, trials: int
) -> tuple[float, float]:
    """How often a whole board's intervals hold, and how many places the average one spans."""
    random = np.random.default_rng([cell.runs, cell.tasks])
    # Entry i truly ranks i + 1. With no spread that order is arbitrary, so any lead is false.
    skills = np.linspace(spread / 2, -spread / 2, ENTRIES)[:, None, None]
    extra_runs = 2 * (board == "uneven")
    held, spans = 0, 0
    for trial in range(trials):
        luck = cell.luck(random, ENTRIES, extra_runs)
        if board == "paired":
            luck = np.where(random.random(luck.shape) < 0.8, luck[0], luck)
        scores = cell.kind.of(random.uniform(0.3, 0.7, cell.tasks) + skills, luck)
        tables = {str(i): scores[i, : cell.runs + i % (extra_runs + 1)] for i in range(ENTRIES)}
        ranks = stats.rank(tables, by, trial, bounds=cell.kind.bounds, over=cell.over, threads=1)
        if spread:
            held += all(entry.best <= int(entry.name) + 1 <= entry.worst for entry in ranks)
        else:
            held += all((entry.best, entry.worst) == (1, ENTRIES) for entry in ranks)
        spans += sum(entry.worst - entry.best + 1 for entry in ranks)
    return held / trials, spans / (trials * ENTRIES)
