"""Submissions as readers see them: state, place in the queue and progress."""

from datetime import datetime

from sqlalchemy import ColumnElement, literal
from sqlalchemy.orm import defer
from sqlmodel import Session, and_, col, or_, select

from worldboard import schemas
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.scheduling import queue_positions, workers
from worldboard.store.submitting import submissions
from worldboard.store.tables import AWAITED, UNFINISHED, Job, Membership, Submission, Team, Version
from worldboard.store.versions import benchmarks


def get(site: Site, submission_id: str, reader: Account | None = None) -> schemas.Submission:
    """Raises NotFoundError."""
    with site.reading() as session:
        submissions.find(session, submission_id, reader)
        return _describe(site, session, reader, [col(Submission.id) == submission_id], 0, 1)[0]


def recent(
    site: Site,
    reader: Account | None = None,
    *,
    benchmark: str | None = None,
    user_id: int | None = None,
    unfinished: bool = False,
    baselines: bool = False,
    after: tuple[datetime, str] | None = None,
    offset: int = 0,
    limit: int = 50,
) -> list[schemas.Submission]:
    """Newest first, of those the reader may see: all, one benchmark's, or one user's teams'.

    `after` is the time and the id of the last one that the reader has.
    """
    filters = [submissions.visible_to(reader)]
    if unfinished:
        filters.append(col(Submission.status).in_(UNFINISHED))
    if baselines:
        filters.append(col(Submission.user_id).is_(None))
    if after is not None:
        at, id = col(Submission.submitted_at), col(Submission.id)
        filters.append(or_(at < after[0], and_(at == after[0], id > after[1])))
    with site.reading() as session:
        if benchmark is not None:
            find = benchmarks.find_any if reader and reader.is_organiser else benchmarks.find
            filters.append(col(Version.slug) == find(session, benchmark).slug)
        if user_id is not None:
            own_teams = select(Membership.team_id).where(Membership.user_id == user_id)
            filters.append(col(Submission.team_id).in_(own_teams))
        return _describe(site, session, reader, filters, offset, limit)


def _describe(
    site: Site,
    session: Session,
    reader: Account | None,
    filters: list[ColumnElement[bool]],
    offset: int,
    limit: int,
) -> list[schemas.Submission]:
    query = (
        select(Submission, Team.name, Version)
        .join(Team)
        .join(Version)
        .options(defer(Submission.scores), defer(Submission.sealed_scores))  # type: ignore[arg-type]
        .add_columns(queue_positions.needs_gpu(), _retrying(), _may_name_image(reader))
        .where(*filters)
        .order_by(col(Submission.submitted_at).desc(), col(Submission.id))
    )
    rows = session.exec(query.offset(offset).limit(limit)).all()  # type: ignore[call-overload]
    live_workers = workers.count_by_resource(site, session)
    queued = [row.id for row, *_ in rows if row.status == "queued"]
    positions = queue_positions.of(site, session, queued) if queued else {}
    return [
        schemas.Submission(
            id=row.id,
            status=row.status,
            error=row.error,
            result=row.result,
            sealed_result=row.sealed_result if version.is_over else None,
            cost=row.cost or {},
            provenance=row.provenance,
            name=row.name,
            team=team,
            benchmark=version.slug,
            version=version.number,
            baseline=row.user_id is None,
            private=row.private,
            withdrawn=row.withdrawn,
            rerun_of=row.rerun_of,
            is_outputs=row.pieces is not None,
            size=row.size,
            arrived=row.blob != AWAITED,
            sha256=row.blob if row.blob != AWAITED else row.claimed_sha256 or "",
            image=row.image if may_name_image else None,
            image_digest=row.image_digest,
            submitted_at=row.submitted_at,
            ended_at=row.ended_at,
            conditions=row.conditions or {},
            progress=schemas.Progress(
                stage=row.stage,
                episodes_done=row.episodes_done,
                episodes_total=row.episodes_total,
                queue_position=positions.get(row.id) if row.status == "queued" else None,
                live_workers=live_workers["gpu" if needs_gpu else "cpu"],
                last_heartbeat=row.heartbeat_at,
                retrying=retrying,
            ),
        )
        for row, team, version, needs_gpu, retrying, may_name_image in rows
    ]


def _may_name_image(reader: Account | None) -> ColumnElement[bool]:
    # Whoever knows the name can run the image, and an upload is never published.
    if reader is None or reader.is_organiser:
        return literal(reader is not None)
    own_teams = select(Membership.team_id).where(Membership.user_id == reader.id)
    return col(Submission.team_id).in_(own_teams)


def _retrying() -> ColumnElement[bool]:
    failed_before = or_(Job.attempts > 1, and_(Job.attempts > 0, col(Job.leased_until).is_(None)))
    return select(Job.id).where(Job.submission_id == Submission.id, failed_before).exists()
