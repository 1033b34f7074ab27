"""What a table in a paper shows of a board, and what its caption says, as plain text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from worldboard._plurals import counted, plural
from worldboard.app._tables.table import BoardTable, Cells
from worldboard.schemas import Column, Leaderboard
from worldboard.schemas.notation import (
    DASH,
    aggregate_name,
    bracketed,
    ranks,
    score,
    score_name,
    words,
)

_MOST_FIGURES = 5
"""Beside the score. With more, the families are left out, or the table would not fit a page."""


@dataclass(frozen=True)
class Cell:
    text: str
    is_bold: bool = False


@dataclass(frozen=True)
class Heading:
    text: str
    is_figure: bool = True


@dataclass(frozen=True)
class Printed:
    title: str
    caption: str
    headings: list[Heading]
    rows: list[list[Cell]]

    @classmethod
    def of(cls, table: BoardTable) -> "Printed":
        board = table.board
        ranked = Heading(score_name(board))
        layout: list[tuple[Heading, Callable[[Any], str]]] = [
            (Heading("Rank"), _ranks),
            (Heading("Entry", is_figure=False), lambda row: row["name"]),
            (Heading("Team", is_figure=False), lambda row: row["team"] or DASH),
            (ranked, lambda row: _figure("score", row)),
            (Heading("95% interval"), _interval),
            *((Heading(each.heading), partial(_measure, each)) for each in board.columns),
            *(
                (Heading(words(family)), partial(_figure, f"family_{family}"))
                for family in _families(board)
            ),
        ]
        leader = _leader(board)

        def cells(row: Cells) -> list[Cell]:
            leads = leader is not None and row["submission"] == leader
            return [Cell(write(row), leads and heading is ranked) for heading, write in layout]

        return cls(
            title=f"{board.benchmark} v{board.version}{', final standings' * board.view.sealed}",
            caption=" ".join(filter(None, _sentences(table))),
            headings=[heading for heading, _ in layout],
            rows=list(map(cells, table.rows)),
        )


def _leader(board: Leaderboard) -> str | None:
    """The submission that is significantly better than every other, if there is one."""
    if board.total < 2 or board.stale or board.entries[0].rank_ci != (1, 1):
        return None
    return board.entries[0].submission


def _families(board: Leaderboard) -> list[str]:
    """They are means over the whole split, and so belong beside no filtered score."""
    fit = 1 < len(board.families) <= _MOST_FIGURES - len(board.columns)
    return board.families if fit and not board.view.group else []


def _sentences(table: BoardTable) -> list[str]:
    board, view = table.board, table.board.view
    data = "sealed" if view.sealed else "hidden" if board.hidden else "public"
    within = f" in {view.group.replace(':', ' ', 1)}" if view.group else ""
    tasks = f"{counted(board.tasks, f'{data} task')}{within}"
    runs, aggregate = counted(board.runs, board.unit), view.aggregate or "mean"
    return [
        f"Scores are the best of {runs}, each over {tasks}."
        if aggregate == "best_run"
        else f"Scores are the {aggregate_name(aggregate)} over {tasks}, {runs} each.",
        "Lower is better." * board.lower_is_better,
        "An entry may have been tuned on these tasks." * (not board.hidden),
        f"Intervals are over {plural(board.unit)}."
        if board.runs > 1
        else "That is too little data for intervals.",
        "A family's figure is its mean." * bool(_families(board)),
        _verdict(board),
        "The board's page has cautions about this order." * board.cautioned,
        f"Shown are the first {len(board.entries):,} of {board.total:,} entries."
        * (len(board.entries) < board.total),
        "People played the public tasks, and have no rank." * bool(board.humans),
        *(f"{each.label}: {score(each.score)}." for each in board.references),
        f"As of {table.taken_at:%Y-%m-%d}, version digest {board.digest[:12]}.",
    ]


def _verdict(board: Leaderboard) -> str:
    if board.stale:
        return "The board is being ranked again, so entries and ranks may be out of date."
    if board.total < 2:
        return "" if board.total else "The board has no entries."
    if _leader(board):
        finding = "Bold is significantly better than all others."
    elif board.verdict.separates:
        finding = "No entry is significantly better than all others."
    else:
        finding = "No two entries differ significantly."
    return f"Ranks are the ranges that the data allow, jointly at 95%. {finding}"


def _ranks(row: Any) -> str:
    return DASH if row["rank"] is None else ranks((row["rank_best"], row["rank_worst"]))


def _figure(column: str, row: Any) -> str:
    return DASH if row[column] is None else _signed(score(row[column]))


def _interval(row: Any) -> str:
    return DASH if row["ci_low"] is None else _signed(bracketed((row["ci_low"], row["ci_high"])))


def _measure(column: Column, row: Any) -> str:
    return _signed(column.written(row[f"measure_{column.measure}"]))


def _signed(figure: str) -> str:
    return figure.replace("-", "\N{MINUS SIGN}")
