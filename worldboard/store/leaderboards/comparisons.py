"""Two entries of a board, task by task."""

import numpy as np
import rustworkx
from numpy.typing import NDArray
from sqlmodel import select

from worldboard import schemas, stats
from worldboard.errors import ConflictError, InputError, NotFoundError
from worldboard.store.leaderboards import rankings
from worldboard.store.leaderboards.boards import Board
from worldboard.store.leaderboards.rankings import Place
from worldboard.store.tables import Submission
from worldboard.store.versions import wording


def compare(board: Board, a: str | None = None, b: str | None = None) -> schemas.Comparison:
    """A side that is left out is the best other entry. Raises InputError."""
    first, second = _pair(board, a, b)
    table_a, table_b = _table(board, first), _table(board, second)
    rule = wording.aggregation_of(board.version)
    found = stats.compare(table_a, table_b, bounds=rule.bounds, over=rule.over)
    tasks = board.manifest.columns(board.lens.split)
    entry_a, entry_b = board.entries([first, second])
    return schemas.Comparison(
        **dict(board.head),
        a=entry_a,
        b=entry_b,
        better=_better(board, first, second),
        difference=as_shape(found.difference),
        improvement=as_shape(found.improvement),
        by_task=[
            schemas.TaskDifference(
                task=tasks[column].task,
                family=tasks[column].family,
                a=table_a[:, index].mean(),
                b=table_b[:, index].mean(),
                difference=as_shape(found.tasks[index]),
            )
            for index, column in enumerate(board.lens.columns)
        ],
    )


def as_shape(estimate: stats.Estimate) -> schemas.Estimate:
    return schemas.Estimate(value=estimate.value, ci=estimate.ci)


def _pair(board: Board, a: str | None, b: str | None) -> tuple[Place, Place]:
    name = str(board.version)
    by_id = {place.submission: place for place in board.places}
    for given in (a, b):
        if given and given not in by_id:
            raise NotFoundError(
                f"The board of {name} has no entry {given[:40]!r}. Its team may have bettered or "
                "withdrawn it. Give the `submission` of an entry that is on the board now."
            )
    if a and a == b:
        raise InputError("Both sides are the same entry. Choose two different ones.")
    if len(by_id) < 2:
        raise ConflictError(f"The board of {name} has fewer than two entries to compare.")
    others = (id for id in by_id if id not in (a, b))
    return by_id[a or next(others)], by_id[b or next(others)]


def _table(board: Board, place: Place) -> NDArray[np.float64]:
    column = Submission.sealed_scores if board.lens.view.sealed else Submission.scores
    scores = board.session.exec(select(column).where(Submission.id == place.submission)).one()
    return rankings.as_table(scores)[:, board.lens.columns]


def _better(board: Board, *pair: Place) -> str | None:
    """Read from the board's own test, so that no page can contradict it."""
    above, below = sorted(pair, key=board.places.index)
    graph = board.leads(top=board.places.index(below) + 1)
    node = {graph[index]: index for index in graph.node_indices()}
    leads = rustworkx.has_path(graph, node[above.submission], node[below.submission])
    return above.submission if leads else None
