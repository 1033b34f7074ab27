"""A board's scores against what they cost."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from sqlmodel import col, select

from worldboard import schemas, stats
from worldboard.errors import InputError
from worldboard.store.leaderboards import rankings, views
from worldboard.store.leaderboards.boards import Board
from worldboard.store.leaderboards.comparisons import as_shape
from worldboard.store.tables import Submission

USUAL = "seconds"


def against(board: Board, cost: str | None = None) -> schemas.CostBoard:
    """Raises InputError."""
    entries = board.entries(board.places)
    known = [USUAL, *sorted({key for entry in entries for key in entry.cost} - {USUAL})]
    key = cost or USUAL
    if entries and key not in known:
        raise InputError(f"No entry has the cost {key[:40]!r}. Use one of: {', '.join(known)}.")
    # The sort is stable, so of those that cost the same the best comes first.
    measured = sorted((each for each in entries if key in each.cost), key=lambda e: e.cost[key])
    return schemas.CostBoard(
        **dict(board.head),
        cost=key,
        costs=known,
        entries=measured,
        front=_front(measured, key),
        worlds=_payoffs(board, measured, key),
    )


def _payoffs(board: Board, cheapest_first: list[schemas.Entry], key: str) -> list[schemas.Payoff]:
    costs = [entry.cost[key] for entry in cheapest_first]
    if len(set(costs)) < 2:
        return []
    means = _task_means(board, [entry.submission for entry in cheapest_first])
    payoffs = [
        _payoff(world, costs, means[:, columns].mean(axis=1))
        for world, columns in views.worlds(board.manifest, board.lens).items()
    ]
    return sorted(payoffs, key=lambda each: -(each.spearman.value if each.spearman else 0))


def _task_means(board: Board, ids: list[str]) -> NDArray[np.float64]:
    """[entries, tasks]."""
    scores = Submission.sealed_scores if board.lens.view.sealed else Submission.scores
    tables = board.session.exec(select(Submission.id, scores).where(col(Submission.id).in_(ids)))
    by_id = {id: rankings.as_table(table).mean(axis=0) for id, table in tables}
    return np.array([by_id[id] for id in ids])


def _payoff(world: str, costs: list[float], scores: NDArray[np.float64]) -> schemas.Payoff:
    # Means of the same scores in another order may differ in their last bit, and are still ties.
    rho = stats.rank_agreement(costs, scores.round(12))
    low, high = (rho and rho.ci) or (0, 0)
    return schemas.Payoff(
        world=world,
        spearman=as_shape(rho) if rho else None,
        verdict="helps" if low > 0 else "hurts" if high < 0 else "cannot tell",
        cheapest=scores[0],
        dearest=scores[-1],
    )


def _front(cheapest_first: list[schemas.Entry], key: str) -> list[str]:
    """By rank, which is lower for a better score under every aggregate."""
    front: list[schemas.Entry] = []
    for _, group in groupby(cheapest_first, key=lambda entry: entry.cost[key]):
        alike = list(group)
        if not front or alike[0].rank < front[-1].rank:
            front += (entry for entry in alike if entry.rank == alike[0].rank)
    return [entry.submission for entry in front]
