"""A leaderboard as typed columns, and the cells that other tables share."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from worldboard.schemas import BoardHead, Entry, HumanRow, Leaderboard

Cells = dict[str, object]
Columns = dict[str, type]

ENTRY_COLUMNS: Columns = {
    **dict.fromkeys(("rank", "rank_best", "rank_worst"), int),
    **dict.fromkeys(("name", "team"), str),
    **dict.fromkeys(("score", "ci_low", "ci_high"), float),
}
SOURCE_COLUMNS: Columns = {
    **{"benchmark": str, "version": int, "digest": str, "hidden": bool},
    **{"aggregate": str, "group": str, "sealed": bool},
}
_STANDING_COLUMNS: Columns = {
    **dict.fromkeys(("tier", "tier_size", "board_rank", "board_rank_best"), int),
    **dict.fromkeys(("board_rank_worst", "attempts", "team_attempts"), int),
    **{"baseline": bool, "submitted_at": datetime, "submission": str, "reproducible": bool},
}
_HUMAN_COLUMNS: Columns = dict.fromkeys(("players", "episodes", "tasks"), int)


@dataclass(frozen=True)
class BoardTable:
    board: Leaderboard
    url: str
    """The page that it is from."""
    taken_at: datetime

    @property
    def columns(self) -> Columns:
        """The type of each. Any cell may be None."""
        board = self.board
        costs = sorted({key for entry in board.entries for key in entry.cost})
        return {
            **ENTRY_COLUMNS,
            **{f"family_{family}": float for family in board.families},
            **{f"measure_{column.measure}": float for column in board.columns},
            **{f"cost_{key}": float for key in costs},
            **_STANDING_COLUMNS,
            **(_HUMAN_COLUMNS if board.humans else {}),
            **SOURCE_COLUMNS,
        }

    @property
    def rows(self) -> list[Cells]:
        """The entries, best first, and then people if any have played."""
        board, columns, source = self.board, self.columns, source_cells(self.board)
        people = [_human_cells(board.humans)] if board.humans else []
        rows = (source | cells for cells in (*map(entry_cells, board.entries), *people))
        return [{column: row.get(column) for column in columns} for row in rows]


def source_cells(head: BoardHead) -> Cells:
    """Which board and view a row is from."""
    facts = dict(head) | dict(head.view)
    return {column: facts[column] for column in SOURCE_COLUMNS}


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
