"""Each queued submission's place in the line for its resource, from 1."""

import time
from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, case, col, func, or_, select

from worldboard.store._site import Site
from worldboard.store.tables import UNFINISHED, Job, Share, Submission

_LONG_LINE = 200
_KEPT_SECONDS = 2

_long_lines: WeakKeyDictionary[Site, tuple[float, dict[str, int]]] = WeakKeyDictionary()


def of(site: Site, session: Session, ids: Sequence[str]) -> Mapping[str, int]:
    """Of these, at least. All who stand in a long line poll it, so they share a count."""
    counted_at, positions = _long_lines.get(site, (0.0, {}))
    is_fresh = len(positions) > _LONG_LINE and time.monotonic() - counted_at < _KEPT_SECONDS
    if not (is_fresh and all(each in positions for each in ids)):
        positions = _count(session)
        _long_lines[site] = time.monotonic(), positions
    return positions


def _count(session: Session) -> dict[str, int]:
    """In the order of the shares: every team's first submission, then every team's second."""
    unfinished = (
        select(
            col(Submission.id),
            col(Submission.team_id),
            col(Submission.status),
            col(Submission.submitted_at),
        )
        .add_columns(
            or_(col(Submission.user_id).is_(None), col(Submission.rerun_of).is_not(None)).label(
                "background"
            ),
            case((needs_gpu(), "gpu"), else_="cpu").label("resource"),
        )
        .where(col(Submission.status).in_(UNFINISHED))
        .subquery()
    )
    each = unfinished.c
    nth = func.row_number().over(
        partition_by=(each.resource, each.background, each.team_id),
        order_by=(each.status == "queued", each.submitted_at),
    )
    has_waited = or_(each.background, col(Share.due_at).is_(None), Share.due_at < each.submitted_at)
    rounds = (
        select(each.id, each.status, each.resource, each.background)
        .add_columns(
            case((each.background, 0), else_=nth).label("round"),
            case((has_waited, each.submitted_at), else_=col(Share.due_at)).label("since"),
        )
        .outerjoin(Share, and_(Share.team_id == each.team_id, Share.resource == each.resource))
        .subquery()
    )
    each = rounds.c
    position = func.row_number().over(
        partition_by=each.resource, order_by=(each.background, each.round, each.since, each.id)
    )
    return dict(session.exec(select(each.id, position).where(each.status == "queued")).all())


def needs_gpu() -> ColumnElement[bool]:
    return select(Job.id).where(Job.submission_id == Submission.id, Job.resource == "gpu").exists()
