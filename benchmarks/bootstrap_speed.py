"""CPU time of `worldboard.stats` on one thread against rliable's, and the time to rank a board."""

import argparse
import json
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import figures
from benchmarks.harness.peers import RLIABLE
from benchmarks.harness.timing import CPU, WALL, best_of
from worldboard import stats
from worldboard.schemas.notation import aggregate_name, words

Floats = NDArray[np.float64]

RUNS, TASKS = 10, 129
REPS = {"iqm": 10_000, "mean": 10_000, "improvement": 2_000}
# All 2,000 would take rliable minutes, so its time for these many is scaled up.
RLIABLE_REPS = REPS | {"improvement": 40}
TITLES = {"iqm": "IQM", "mean": "Mean", "improvement": "Probability of improvement"}

IN_RLIABLE = """
import json, sys, time
import numpy as np
from rliable import library, metrics

a, b, statistic, reps = json.load(sys.stdin)
a, b = np.array(a), np.array(b)
if statistic == "improvement":
    scores, find = (a, b), metrics.probability_of_improvement
else:
    scores, find = a, getattr(metrics, f"aggregate_{statistic}")
def seconds(reps):
    start = time.process_time()
    library.get_interval_estimates({"": scores}, lambda *x: np.array([find(*x)]), reps=reps)
    return time.process_time() - start
seconds(2)
print(min(seconds(reps) for _ in range(3)))
"""


def rliable_seconds(python: Path, a: Floats, b: Floats, statistic: str, share: float) -> float:
    reps = max(2, round(share * RLIABLE_REPS[statistic]))
    asked = json.dumps([a.tolist(), b.tolist(), statistic, reps])
    answer = subprocess.check_output([python, "-c", IN_RLIABLE], input=asked, text=True)
    return float(answer) * REPS[statistic] / reps


def report_intervals(python: Path | None, share: float) -> None:
    a, b = np.random.default_rng(0).random((2, RUNS, TASKS))
    rows, ratios = [], {}
    for statistic, reps in REPS.items():
        work = partial(stats.estimate, a, statistic)
        if statistic == "improvement":
            work = partial(stats.probability_of_improvement, a, b)
        ours = best_of(3, partial(work, reps, threads=1), CPU)
        rows.append([f"{TITLES[statistic]}, {reps:,} resamples", f"{1000 * ours:.1f} ms"])
        if python:
            theirs = rliable_seconds(python, a, b, statistic, share)
            ratios[statistic] = f"{theirs / ours:,.0f}"
            rows[-1] += [f"{1000 * theirs:,.0f} ms", ratios[statistic]]
    rows.append(["`compare`", f"{1000 * best_of(3, partial(stats.compare, a, b), CPU):.1f} ms"])
    figures.table([f"{RUNS} runs x {TASKS} tasks", "Worldboard", "rliable", "Ratio"], rows)
    if python:
        figures.headline("An IQM interval", f"{ratios['iqm']} times as fast as rliable")


def board_rows(entries: int) -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    skills = np.linspace(0.1, 0.9, entries)[:, None, None]
    for runs, tasks in ((5, 129), (4, 15), (3, 3)):
        luck = random.random((entries, runs, tasks))
        for kind, scores in (("0/1", luck < skills), ("real", skills + (luck - 0.5) / 5)):
            board = {str(entry): table for entry, table in enumerate(scores)}
            times = []
            for aggregate in stats.AGGREGATES:
                work = partial(stats.standings, board, aggregate)
                alone, shared = best_of(3, partial(work, threads=1), CPU), best_of(3, work, WALL)
                times.append(f"{1000 * alone:.0f} / {1000 * shared:.0f}")
            places = np.mean([entry.worst - entry.best + 1 for entry in stats.rank(board)])
            yield [f"{runs} x {tasks}", kind, *times, f"{places:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    RLIABLE.add_option(parser)
    parser.add_argument("--entries", type=int, default=1000)
    parser.add_argument("--share", type=float, default=1, help="of rliable's resamples to time")
    options = parser.parse_args()
    report_intervals(options.rliable, options.share)
    figures.say(
        f"`standings` of {options.entries:,} entries, in ms: CPU on one thread / elapsed on all "
        "cores."
    )
    places = "Places in the average interval, by the mean"
    names = [words(aggregate_name(each)) for each in stats.AGGREGATES]
    headings = ["Runs x tasks", "Scores", *names, places]
    figures.table(headings, board_rows(options.entries), labels=2)


if __name__ == "__main__":
    main()
