"""The views of a board as CSV."""

from collections import defaultdict

from worldboard.app._tables.spreadsheet import sourced
from worldboard.app._tables.table import (
    ENTRY_COLUMNS,
    Cells,
    entry_cells,
    interval_cells,
    prefixed,
    rank_cells,
)
from worldboard.schemas import (
    Agreement,
    Citation,
    Comparison,
    CostBoard,
    Estimate,
    LeadGraph,
    Timeline,
)

_SCORE = ("score", "ci_low", "ci_high")


def comparison(shown: Comparison) -> bytes:
    """A row for each task, then one with no task for all of them."""
    pair = prefixed("a", entry_cells(shown.a)) | prefixed("b", entry_cells(shown.b))
    rows = [
        pair | dict(task) | _estimate_cells("difference", task.difference) for task in shown.by_task
    ]
    overall = {
        "a": sum(task.a for task in shown.by_task) / shown.tasks,
        "b": sum(task.b for task in shown.by_task) / shown.tasks,
        "better": shown.better,
        **_estimate_cells("difference", shown.difference),
        **_estimate_cells("improvement", shown.improvement),
    }
    columns = [
        *("task", "family", "a", "b"),
        *_estimate_cells("difference", None),
        *_estimate_cells("improvement", None),
        *("better", "a_name", "a_team", "a_submission", "b_name", "b_team", "b_submission"),
    ]
    return sourced(shown, columns, [*rows, pair | overall])


def costs(shown: CostBoard) -> bytes:
    front = set(shown.front)
    rows = (entry_cells(each) | {"on_front": each.submission in front} for each in shown.entries)
    columns = [*ENTRY_COLUMNS, f"cost_{shown.cost}", "on_front", "baseline", "submission"]
    return sourced(shown, columns, rows)


def progress(shown: Timeline) -> bytes:
    rows = (dict(each) | interval_cells("ci", each.ci) for each in shown.submissions)
    columns = ["submitted_at", "name", "team", *_SCORE, "record", "baseline", "submission"]
    return sourced(shown, columns, rows)


def agreement(shown: Agreement) -> bytes:
    other = {"benchmark": shown.other.benchmark, "version": shown.other.version}
    shared = _estimate_cells("spearman", shown.spearman) | prefixed("other", other)
    rows = (
        entry_cells(match.here) | prefixed("other", entry_cells(match.there)) | shared
        for match in shown.matches
    )
    theirs = ("rank", "rank_best", "rank_worst", *_SCORE, "submission")
    columns = [*ENTRY_COLUMNS, "submission", *(f"other_{name}" for name in theirs), *shared]
    return sourced(shown, columns, rows)


def graph(shown: LeadGraph) -> bytes:
    """A row for each entry, so that one with no lead is there too."""
    layer = {id: number for number, ids in enumerate(shown.layers, 1) for id in ids}
    led = defaultdict(list)
    for better, worse in shown.leads:
        led[better].append(worse)
    rows = (
        entry_cells(each)
        | {"layer": layer[each.submission], "better_than": " ".join(led[each.submission])}
        for each in shown.entries
    )
    return sourced(shown, [*ENTRY_COLUMNS, "layer", "submission", "better_than"], rows)


def citation(shown: Citation) -> bytes:
    row = dict(shown) | interval_cells("ci", shown.ci) | rank_cells(shown.rank_ci)
    columns = ["name", "team", *_SCORE, "rank_best", "rank_worst", "total", "submission"]
    return sourced(shown, [*columns, "url", "badge_url", "text", "bibtex"], [row])


def _estimate_cells(name: str, estimate: Estimate | None) -> Cells:
    value, ci = (estimate.value, estimate.ci) if estimate else (None, None)
    return {name: value, **interval_cells(name, ci)}
