"""How often intervals over a few whole runs hold the truth, by seeded simulation.

A run has one level of skill, and solves each of 70 tasks by chance, the easier ones more often.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import figures
from worldboard import stats

Floats = NDArray[np.float64]
Skills = Callable[[np.random.Generator, int], Floats]

TASKS = 70
DIFFICULTY = (np.arange(TASKS) + 0.5) / TASKS
SOFTNESS = 0.05
RUNS_FOR_THE_TRUTH = 60_000


def taking_off(chance: float, random: np.random.Generator, runs: int) -> Floats:
    return random.normal(np.where(random.random(runs) < chance, 0.8, 0.05), 0.03)


KINDS: dict[str, Skills] = {
    "Steady: 0.5, sd 0.02": lambda random, runs: random.normal(0.5, 0.02, runs),
    "Normal: 0.5, sd 0.15": lambda random, runs: random.normal(0.5, 0.15, runs),
    "Uniform: 0.05 to 0.8": lambda random, runs: random.uniform(0.05, 0.8, runs),
    "Mostly low: Beta(1, 4)": lambda random, runs: random.beta(1, 4, runs),
    "Mostly high: Beta(4, 1)": lambda random, runs: random.beta(4, 1, runs),
    **{f"0.05, or 0.8 in {p:.0%}": partial(taking_off, p) for p in (0.8, 0.5, 0.2)},
}


def tables(skills: Skills, random: np.random.Generator, count: int, runs: int) -> Floats:
    """[count, runs, tasks]."""
    skill = skills(random, count * runs).reshape(count, runs, 1)
    return (random.logistic(skill, SOFTNESS, (count, runs, TASKS)) > DIFFICULTY) * 1.0


def coverage(drawn: Floats, truth: float, aggregate: str, over: stats.Over) -> float:
    found = (stats.estimate(t, aggregate, 200, bounds=(0, 1), over=over).ci for t in drawn)
    return float(np.mean([ci is not None and ci[0] <= truth <= ci[1] for ci in found]))


def has_lead(board: Any, aggregate: str) -> bool:
    entries = {str(number): table for number, table in enumerate(board)}
    ranks = stats.rank(entries, aggregate, bounds=(0, 1), over="runs", threads=1)
    return any(each.best > 1 for each in ranks)


def shares_of(skills: Skills, runs: int, trials: int) -> list[float]:
    random = np.random.default_rng(0)
    means = tables(skills, random, RUNS_FOR_THE_TRUTH // runs, runs).mean(axis=2)
    drawn = tables(skills, random, trials, runs)

    def no_false_lead(entries: int, aggregate: str) -> float:
        boards = (tables(skills, random, entries, runs) for _ in range(trials))
        return 1 - float(np.mean([has_lead(board, aggregate) for board in boards]))

    idle = np.zeros((runs, TASKS))
    return [
        coverage(drawn, means.max(axis=1).mean(), "best_run", "runs"),
        coverage(drawn, means.mean(), "mean", "runs"),
        coverage(drawn, means.mean(), "mean", "episodes"),
        *(no_false_lead(entries, by) for by in ("best_run", "mean") for entries in (2, 10)),
        float(np.mean([has_lead([table, idle], "best_run") for table in drawn])),
    ]


def row(kind: str, runs: int, trials: int) -> list[str]:
    cells = [f"{100 * share:.1f}" for share in shares_of(KINDS[kind], runs, trials)]
    return [kind, *cells[:3], " / ".join(cells[3:5]), " / ".join(cells[5:7]), cells[7]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="simulations for each figure")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    headings = (
        *("A run's skill", "Best run", "Mean over runs", "Mean over episodes, which is wrong here"),
        *("No false lead, by the best", "By the mean", "Leads an entry that scores 0, by the best"),
    )
    rows = (row(name, options.runs, options.trials) for name in KINDS)
    figures.table(headings, rows)
    figures.say(f"Each figure is of {options.trials:,} trials, with {options.runs} runs.")


if __name__ == "__main__":
    main()
