"""A leaderboard as a table that spreadsheets open safely, and the cells that other tables share."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import datetime

from flask import Response

from worldboard.schemas import BoardHead, Entry, HumanRow, Leaderboard

Cells = dict[str, object]

ENTRY_COLUMNS = ("rank", "rank_best", "rank_worst", "name", "team", "score", "ci_low", "ci_high")

_FORMULA_STARTS = ("=", "+", "-", "@")
_HUMAN_COLUMNS = ("players", "episodes", "tasks")


def export(board: Leaderboard) -> bytes:
    costs = sorted({key for entry in board.entries for key in entry.cost})
    columns = [
        *ENTRY_COLUMNS,
        *(f"family_{family}" for family in board.families),
        *(f"measure_{column.measure}" for column in board.columns),
        *(f"cost_{key}" for key in costs),
        *("tier", "tier_size", "board_rank", "board_rank_best", "board_rank_worst"),
        *("attempts", "team_attempts", "baseline", "submitted_at", "submission", "reproducible"),
        *(_HUMAN_COLUMNS if board.humans else ()),
    ]
    people = [_human_cells(board.humans)] if board.humans else []
    return table(board, columns, [*map(entry_cells, board.entries), *people])


def table(head: BoardHead, columns: Iterable[str], rows: Iterable[Cells]) -> bytes:
    """These columns of the rows, and then which board and view they are from."""
    source: Cells = {
        "benchmark": head.benchmark,
        "version": head.version,
        "digest": head.digest,
        "hidden": head.hidden,
        **dict(head.view),
    }
    header = [*columns, *source]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    for row in rows:
        cells = source | row
        writer.writerow(_written(cells.get(column)) for column in header)
    # Without the byte-order mark, Excel reads the file in the machine's legacy encoding.
    return text.getvalue().encode("utf-8-sig")


def download(content: bytes, head: BoardHead, what: str = "") -> Response:
    view = head.view
    parts = (head.benchmark, f"v{head.version}", "sealed" * view.sealed, view.group, what)
    stem = re.sub(r"[^\w.]+", "-", "-".join(filter(None, parts)), flags=re.ASCII)
    response = Response(content, mimetype="text/csv")
    response.headers.set("Content-Disposition", "attachment", filename=f"{stem}.csv")
    return response


def entry_cells(entry: Entry) -> Cells:
    return {
        **dict(entry),
        **interval_cells("ci", entry.ci),
        **rank_cells(entry.rank_ci),
        **prefixed("board", rank_cells(entry.board_rank_ci)),
        **prefixed("family", entry.families),
        **prefixed("measure", entry.measures),
        **prefixed("cost", entry.cost),
    }


# Each interval takes two columns: a spreadsheet would read "1-3" as a date.
def interval_cells(name: str, ci: tuple[float, float] | None) -> Cells:
    low, high = ci or (None, None)
    return {f"{name}_low": low, f"{name}_high": high}


def rank_cells(rank_ci: tuple[int, int] | None) -> Cells:
    best, worst = rank_ci or (None, None)
    return {"rank_best": best, "rank_worst": worst}


def prefixed(prefix: str, cells: Mapping[str, object]) -> Cells:
    return {f"{prefix}_{name}": value for name, value in cells.items()}


def _human_cells(humans: HumanRow) -> Cells:
    return {
        **dict(humans),
        **interval_cells("ci", humans.ci),
        **prefixed("family", humans.families),
        "name": "People, on dev tasks",
        "hidden": False,
    }


def _written(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if not isinstance(value, str):
        return value
    # East Asian spreadsheets take the full-width signs for formulas too.
    is_formula = unicodedata.normalize("NFKC", value).lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value
