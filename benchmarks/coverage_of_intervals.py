"""How often the 95% intervals of `worldboard.stats` hold the truth, by seeded simulation.

    python -m benchmarks.coverage_of_intervals [--only REPORT ...] [--trials N] [--grid]

Figures outside 93% to 98% are in bold. Most reports give each estimate's range, and `--grid`
gives every cell instead.
"""

import argparse
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from benchmarks.harness import figures
from benchmarks.harness.coverage import (
    ENTRIES,
    KINDS,
    STATISTICS,
    TASK_MEANS,
    Cell,
    agreement_coverage,
    coverage,
    percentile_coverage,
    rank_coverage,
    rliable_coverage,
)
from benchmarks.harness.peers import RLIABLE
from worldboard import stats

RUNS = (3, 5, 10)
RUNS_OVER_TASKS = (1, 3, 10)
TASKS = (8, 24, 129)
LEAST, MOST = 0.93, 0.98
SPREAD = 0.5

Shares = Mapping[Cell, float]


def shares_of(
    measure: Callable[[Cell], float],
    over: stats.Over = "episodes",
    means: str = "uniform",
    tasks: tuple[int, ...] = TASKS,
) -> Shares:
    sizes = itertools.product(KINDS, tasks, RUNS_OVER_TASKS if over == "tasks" else RUNS)
    cells = (Cell(kind, runs, count, over, means) for kind, count, runs in sizes)
    return {cell: measure(cell) for cell in cells}


def covering(statistic: str, options: argparse.Namespace) -> Callable[[Cell], float]:
    return partial(coverage, statistic, trials=options.trials)


def percent(share: float, most: float = MOST) -> str:
    return f"{100 * share:.1f}" if LEAST <= share <= most else f"**{100 * share:.1f}**"


def percent_span(shares: list[float], form: str = ".1f") -> str:
    return figures.span((100 * share for share in shares), form)


def grid_rows(
    shares: Shares, beside: Shares | None = None, form: str = "", most: float = MOST
) -> Iterator[list[str]]:
    """One for each kind of score, with a column for each number of tasks."""
    for kind, of_kind in itertools.groupby(shares, lambda cell: cell.kind.name):
        row = [kind]
        for _, of_size in itertools.groupby(of_kind, lambda cell: cell.tasks):
            cells = list(of_size)
            row.append(" / ".join(percent(shares[cell], most) for cell in cells))
            if beside:
                row[-1] += f" ({' / '.join(format(beside[cell], form) for cell in cells)})"
        yield row


def cells_where(shares: Shares, is_out: Callable[[float], bool]) -> str:
    by_kind = defaultdict(list)
    for cell in (cell for cell, share in shares.items() if is_out(share)):
        by_kind[cell.kind.name].append(f"{cell.runs} x {cell.tasks}")
    everywhere = len(shares) // len(KINDS)
    return "; ".join(
        f"{kind}: {'all' if len(sizes) == everywhere else ', '.join(sizes)}"
        for kind, sizes in by_kind.items()
    )


def show_ranges(
    heading: str, found: Mapping[str, Shares], options: argparse.Namespace, most: float = MOST
) -> None:
    if options.grid:
        rows = ([name, *row] for name, it in found.items() for row in grid_rows(it, most=most))
        figures.table([heading, "Scores", *(f"{n} tasks" for n in TASKS)], rows, labels=5)
        return
    bounds = {f"Under {100 * LEAST:.0f}": lambda share: share < LEAST}
    if most < 1:
        bounds[f"Over {100 * most:.0f}"] = lambda share: share > most
    rows = (
        [name, percent_span([*it.values()]), *(cells_where(it, out) for out in bounds.values())]
        for name, it in found.items()
    )
    figures.table([heading, "Range", *bounds], rows, labels=2 + len(bounds))


def report_aggregates(options: argparse.Namespace) -> None:
    ours, theirs, rows = {}, {}, []
    for name in stats.AGGREGATES:
        method = partial(percentile_coverage, name, trials=options.trials)
        ours[name] = shares_of(covering(name, options), means=options.means)
        theirs[name] = shares_of(method, means=options.means)
        brackets = {cell: 100 * share for cell, share in theirs[name].items()}
        rows += [[name, *row] for row in grid_rows(ours[name], brackets, ".0f")]
    figures.table(["Aggregate", "Scores", *(f"{n} tasks" for n in TASKS)], rows, labels=5)
    our_span, their_span = (
        percent_span([*side["mean"].values(), *side["iqm"].values()], ".0f")
        for side in (ours, theirs)
    )
    figures.headline(
        "95% intervals of the mean and the IQM",
        f"Hold {our_span}% of the time, where rliable's hold {their_span}%",
    )


def report_rliable(options: argparse.Namespace) -> None:
    python = RLIABLE.require(options)

    def row(statistic: str, cell: Cell) -> list[str]:
        real = rliable_coverage(python, statistic, cell, options.trials)
        method = percentile_coverage(statistic, cell, options.trials)
        label = f"{statistic}, {cell.kind.name}, {cell.runs} x {cell.tasks}"
        return [label, f"{100 * real:.1f}", f"{100 * method:.1f}"]

    cells = (Cell(KINDS[0], 3, 8), Cell(KINDS[1], 5, 24), Cell(KINDS[2], 3, 129))
    figures.table(["Cell", "rliable", "Its method"], map(row, ("mean", "iqm", "median"), cells))


def report_estimates(options: argparse.Namespace) -> None:
    *others, one_task = (name for name in STATISTICS if name not in stats.AGGREGATES)
    found = {name: shares_of(covering(name, options), means=options.means) for name in others}
    for label, name in ((one_task, one_task), ("mean of a single task", "mean")):
        found[label] = shares_of(covering(name, options), means=options.means, tasks=(1,))
    show_ranges("Estimate", found, options)
    ranges = []
    for entries in (5, 10, 30, 100):
        shares = [agreement_coverage(entries, rho, options.trials) for rho in (0.0, 0.5, 0.9)]
        ranges.append(f"{percent_span(shares)} with {entries} entries")
    figures.say(f"Rank agreement, at correlations of 0 to 0.9: {', '.join(ranges)}.")


def report_units(options: argparse.Namespace) -> None:
    statistics = ("mean", "iqm", "median", "compare: difference", "compare: improvement")
    found = {
        f"{name}, over {over}": shares_of(covering(name, options), over, options.means)
        for over, name in itertools.product(("runs", "tasks"), statistics)
    }
    show_ranges("Unit", found, options)


def report_means(options: argparse.Namespace) -> None:
    found = {
        f"`{means}`, {name}": shares_of(covering(name, options), means=means)
        for means, name in itertools.product(("hard", "split", "alike"), stats.AGGREGATES)
    }
    show_ranges("Task means", found, options)


def report_ranks(options: argparse.Namespace) -> None:
    def measure(spread: float, cell: Cell) -> tuple[float, float]:
        return rank_coverage(options.by, cell, options.board, spread, options.trials)

    equal = shares_of(lambda cell: measure(0, cell)[0], options.over)
    apart = {cell: measure(options.spread, cell) for cell in equal}
    places = {cell: spanned for cell, (_, spanned) in apart.items()}
    rows = grid_rows(equal, places, ".1f", most=1)
    figures.table(["Scores", *(f"{n} tasks" for n in TASKS)], rows, labels=4)
    figures.say(
        f"With true scores spread evenly over {options.spread:g}, all {ENTRIES} intervals held "
        f"together in {percent_span([held for held, _ in apart.values()])}% of trials."
    )


def report_boards(options: argparse.Namespace) -> None:
    def no_false_lead(
        by: str = "mean", board: str = "unpaired", over: stats.Over = "episodes"
    ) -> Shares:
        def measure(cell: Cell) -> float:
            return rank_coverage(by, cell, board, 0, options.trials)[0]

        return shares_of(lambda cell: measure(replace(cell, over=over)))

    found = {
        "Each shares 80% of its luck with the first": no_false_lead(board="paired"),
        "With three run counts": no_false_lead(board="uneven"),
        "By the IQM": no_false_lead(by="iqm"),
        "By the median": no_false_lead(by="median"),
        "Over runs": no_false_lead(over="runs"),
        "Over tasks": no_false_lead(over="tasks"),
    }
    show_ranges("Other boards of equal entries", found, options, most=1)


# Each with its usual trials.
REPORTS = {
    "aggregates": (report_aggregates, 2000),
    "rliable": (report_rliable, 400),
    "estimates": (report_estimates, 2000),
    "units": (report_units, 1000),
    "means": (report_means, 1000),
    "ranks": (report_ranks, 2000),
    "boards": (report_boards, 500),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    alone = [name for name in REPORTS if name != "rliable"]
    parser.add_argument("--only", nargs="+", choices=REPORTS, default=alone)
    parser.add_argument("--trials", type=int, help="simulations for each figure")
    parser.add_argument("--grid", action="store_true", help="show every cell")
    parser.add_argument("--means", choices=TASK_MEANS, default="uniform", help="of the tasks")
    RLIABLE.add_option(parser)
    ranks = parser.add_argument_group("ranks")
    ranks.add_argument("--by", choices=stats.AGGREGATES, default="mean")
    ranks.add_argument("--over", choices=["episodes", "runs", "tasks"], default="episodes")
    ranks.add_argument("--board", choices=["unpaired", "paired", "uneven"], default="unpaired")
    ranks.add_argument("--spread", type=float, default=SPREAD)
    options = parser.parse_args()
    given = options.trials
    for report, usual in map(REPORTS.__getitem__, options.only):
        options.trials = given or usual
        report(options)
        error = 100 * (0.95 * 0.05 / options.trials) ** 0.5
        figures.say(
            f"Each figure is of {options.trials:,} trials, with a standard error of {error:.1f}."
        )


if __name__ == "__main__":
    main()
