"""Failed submissions: whose fault each was, and what stands in the way of another try."""

from sqlalchemy import ColumnElement, ScalarSelect, case, select
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, or_

from worldboard._logs import masked
from worldboard.schemas.operations import Failure
from worldboard.store.tables import ALIVE, AWAITED, Submission, Team, Upload, Version, now

_SHOWN = ("name", "error", "ended_at", "episodes_done", "episodes_total", "charged")


def is_ours() -> ColumnElement[bool]:
    """A condition on a failed submission. A baseline is the site's own."""
    return or_(col(Submission.user_id).is_(None), col(Submission.site_fault).is_not(None))


def recent(session: Session, most: int, *, ours: bool) -> list[Failure]:
    return _failures(session, is_ours() if ours else ~is_ours(), most)


def obstacle_to_retrying(session: Session, submission_id: str) -> str | None:
    """For one that has failed."""
    return _failures(session, col(Submission.id) == submission_id, 1)[0].obstacle


def _failures(session: Session, which: ColumnElement[bool], most: int) -> list[Failure]:
    query = (
        select(Version, col(Submission.id), col(Team.name), _successor(), _has_expired())
        .add_columns(col(Submission.site_fault), *(getattr(Submission, name) for name in _SHOWN))
        .join_from(Submission, Version)
        .join_from(Submission, Team)
        .where(col(Submission.status) == "failed", which)
        .order_by(col(Submission.ended_at).desc(), col(Submission.id))
        .limit(most)
    )
    rows = session.exec(query)  # type: ignore[call-overload]
    return [
        Failure(
            submission=submission_id,
            team=team,
            benchmark=version.slug,
            version=version.number,
            cause=cause and masked(cause),
            obstacle=_obstacle(version, successor_id, has_expired),
            **dict(zip(_SHOWN, values, strict=True)),
        )
        for version, submission_id, team, successor_id, has_expired, cause, *values in rows
    ]


def _obstacle(version: Version, successor_id: str | None, has_expired: bool) -> str | None:
    if version.is_over:
        return f"{version} has closed, and its board takes no more entries."
    if successor_id is not None:
        return f"The same upload has been submitted again, as {successor_id}."
    if has_expired:
        return "Its parts were never joined, and have expired. The team must send it again."
    return None


def _successor() -> ScalarSelect[str]:
    """The live submission that stands in this one's place. A baseline goes by its name."""
    other = aliased(Submission)
    is_same_upload = or_(
        and_(col(other.blob) == Submission.blob, col(other.blob) != AWAITED),
        col(other.image_digest) == Submission.image_digest,
        col(other.parts_digest) == Submission.parts_digest,
    )
    is_baseline = col(Submission.user_id).is_(None)
    live = select(col(other.id)).where(
        col(other.version_id) == Submission.version_id,
        col(other.team_id) == Submission.team_id,
        col(other.status).in_(ALIVE),
        case((is_baseline, col(other.name) == Submission.name), else_=is_same_upload),
    )
    return live.limit(1).correlate(Submission).scalar_subquery()


def _has_expired() -> ColumnElement[bool]:
    kept = select(Upload).where(
        col(Upload.id) == Submission.upload_id, col(Upload.expires_at) > now()
    )
    in_parts = and_(col(Submission.blob) == AWAITED, col(Submission.upload_id).is_not(None))
    return and_(in_parts, ~kept.correlate(Submission).exists())
