"""Failed submissions: whose fault each was, and what stands in the way of another try."""

from sqlalchemy import ColumnElement, ScalarSelect, case, select
from sqlalchemy.orm import aliased
from sqlmodel import Session, and_, col, or_

from worldboard.schemas.operations import Failure
from worldboard.store import intake, wording
from worldboard.store.tables import Submission, Team, Version
from worldboard.tracks import all_tracks

_OUR_OPENINGS = ("The service could not", "This benchmark", "Under the runtime")
"""How the errors start with which the site gives up, or says what it lacks."""


def is_ours() -> ColumnElement[bool]:
    """A condition on a failed submission joined to its version.

    Our faults are never charged. Where no fault would be, the error's words decide.
    """
    taking_outputs = [track.name for track in all_tracks() if wording.outputs_of(track.name)]
    is_free_anyway = or_(
        col(Submission.rerun_of).is_not(None),
        col(Version.draft),
        col(Version.track).in_(taking_outputs),
    )
    says_so = or_(*(col(Submission.error).startswith(words) for words in _OUR_OPENINGS))
    is_baseline = col(Submission.user_id).is_(None)
    return or_(is_baseline, and_(~col(Submission.charged), or_(~is_free_anyway, says_so)))


def successor() -> ScalarSelect[str]:
    """The live submission that has since taken this one's place. A baseline goes by its name."""
    other = aliased(Submission)
    is_same = case(
        (col(Submission.user_id).is_(None), col(other.name) == Submission.name),
        else_=col(other.blob) == Submission.blob,
    )
    later = select(col(other.id)).where(
        col(other.version_id) == Submission.version_id,
        col(other.team_id) == Submission.team_id,
        col(other.status).in_(intake.ALIVE),
        is_same,
    )
    return later.limit(1).correlate(Submission).scalar_subquery()


def obstacle(version: Version, successor_id: str | None) -> str | None:
    if version.is_over:
        return f"{version} has closed, and its board takes no more entries."
    if successor_id is not None:
        return f"The same upload has since been submitted again, as {successor_id}."
    return None


def recent(session: Session, most: int, *, ours: bool) -> list[Failure]:
    shown = ("name", "error", "ended_at", "episodes_done", "episodes_total", "charged")
    query = (
        select(Version, col(Submission.id), col(Team.name), successor())
        .add_columns(*(getattr(Submission, name) for name in shown))
        .join_from(Submission, Version)
        .join_from(Submission, Team)
        .where(col(Submission.status) == "failed", is_ours() if ours else ~is_ours())
        .order_by(col(Submission.ended_at).desc(), col(Submission.id))
        .limit(most)
    )
    return [
        Failure(
            submission=submission_id,
            team=team,
            benchmark=version.slug,
            version=version.number,
            obstacle=obstacle(version, successor_id),
            **dict(zip(shown, values, strict=True)),
        )
        for version, submission_id, team, successor_id, *values in session.exec(query)  # type: ignore[call-overload]
    ]
