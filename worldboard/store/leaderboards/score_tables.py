"""Entries' tables of [runs, tasks], as far as a reader may know them.

The score of a hidden episode would tell an agent that it had found that episode's answer. So
unless the reader may see the episodes, each task's scores come in an order that says nothing.
"""

from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from sqlmodel import col, select

from worldboard.schemas.scores import Arrangement, BoardTask, ScoreTable, ScoreTables
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.leaderboards import rankings
from worldboard.store.leaderboards.boards import Board
from worldboard.store.tables import Submission
from worldboard.store.versions import secrecy, wording


def of_top(site: Site, board: Board, top: int | None, reader: Account | None) -> ScoreTables:
    lens, rule = board.lens, wording.aggregation_of(board.version)
    entries, tasks = board.entries(board.places[:top]), board.manifest.columns(lens.split)
    column = Submission.sealed_scores if lens.view.sealed else Submission.scores
    wanted = col(Submission.id).in_([entry.submission for entry in entries])
    stored = dict(board.session.exec(select(Submission.id, column).where(wanted)).all())
    arrangement = _arrangement(site, board, reader)
    tables = (rankings.as_table(stored[entry.submission]) for entry in entries)
    return ScoreTables(
        **dict(board.head),
        columns=[BoardTask(task=tasks[at].task, family=tasks[at].family) for at in lens.columns],
        over=rule.over,
        bounds=rule.bounds,
        arrangement=arrangement,
        entries=[
            ScoreTable(
                **entry.model_dump(include={"submission", "name", "team", "score"}),
                task_scores=list(map(fmean, table[:, lens.columns].T.tolist())),
                scores=_arranged(table, lens.columns, arrangement, entry.submission).tolist(),
            )
            for entry, table in zip(entries, tables, strict=True)
        ],
    )


def _arrangement(site: Site, board: Board, reader: Account | None) -> Arrangement:
    shown = secrecy.shown_positions(site, board.session, board.version, reader)
    if shown.issuperset(board.manifest.positions(board.lens.split)):
        return "exact"
    is_over_runs = wording.aggregation_of(board.version).over == "runs"
    aggregate = board.lens.aggregate
    needs_runs = aggregate == "best_run" or (is_over_runs and aggregate == "mean")
    return "run_means" if needs_runs else "shuffled"


def _arranged(
    table: NDArray[np.float64], columns: tuple[int, ...], how: Arrangement, submission: str
) -> NDArray[np.float64]:
    if how == "exact":
        return table[:, columns]
    if how == "run_means":
        return _shuffled(np.array([[fmean(run)] for run in table[:, columns].tolist()]), submission)
    return _shuffled(table, submission)[:, columns]


def _shuffled(table: NDArray[np.float64], submission: str) -> NDArray[np.float64]:
    """Sorting hides the order. Left sorted, a paired test would take entries to move together."""
    return np.random.default_rng(list(submission.encode())).permuted(np.sort(table, axis=0), axis=0)
