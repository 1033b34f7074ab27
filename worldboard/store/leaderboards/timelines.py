"""How the best score on a board has moved."""

import math
from typing import Any

from sqlalchemy import select as select_columns
from sqlmodel import col

from worldboard import schemas
from worldboard.errors import InputError
from worldboard.store.leaderboards.boards import Board
from worldboard.store.tables import Submission, Team

_ROUNDING = 1e-12
"""Equal scores, summed in another order, may differ by this."""


def progress(board: Board) -> schemas.Timeline:
    """Raises InputError for a view that is filtered, or has another aggregate."""
    if board.lens.group or board.lens.aggregate != board.version.aggregate:
        raise InputError(
            "Progress counts submissions that have left the board, and those have a score only on "
            f"all tasks, by the {board.version.aggregate}. Leave out the filter and the aggregate."
        )
    sign = -1 if board.head.lower_is_better else 1
    best, milestones = -math.inf, []
    for row in board.session.connection().execute(_public(board)):
        record = sign * row.score > best + _ROUNDING
        best = sign * row.score if record else best
        milestones.append(schemas.Milestone(**row._mapping, record=record))
    return schemas.Timeline(**dict(board.head), submissions=milestones)


def _public(board: Board) -> Any:
    row: Any = Submission.__table__.c  # type: ignore[attr-defined]
    result = row.sealed_result if board.lens.view.sealed else row.result
    return (
        select_columns(
            *(row.id.label("submission"), row.name, col(Team.name).label("team")),
            *(row.user_id.is_(None).label("baseline"), row.submitted_at),
            *(result["score"].label("score"), result["ci"].label("ci")),
        )
        .select_from(Submission)
        .join(Team)
        .where(row.version_id == board.version.id, row.status == "succeeded")
        .where(~row.private, ~row.withdrawn)
        .order_by(row.submitted_at, row.id)
    )
