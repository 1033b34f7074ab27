"""What an admin sees of a site at work. The number of queries does not depend on the rows."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Select, case, distinct, select
from sqlmodel import Session, and_, col, func, or_

from worldboard._logs import masked
from worldboard.schemas.operations import (
    OpenJob,
    Readiness,
    ResourceQueue,
    SiteOverview,
    TeamQueue,
    WorkerReport,
    WorkerState,
)
from worldboard.store._clock import database_time
from worldboard.store._settings import Settings
from worldboard.store._site import Site
from worldboard.store.operating import failures
from worldboard.store.tables import UNFINISHED, Job, Submission, Team, Version, Worker

MOST_LISTED = 50

_JobRows: TypeAlias = "Select[Job, str, str, str, str]"


def overview(site: Site, readiness: Readiness) -> SiteOverview:
    with site.consistent() as session:
        moment = present(session)
        staff = worker_reports(site.settings, session, moment)
        return SiteOverview(
            readiness=readiness,
            queues=resource_queues(session, moment, staff),
            teams=_team_queues(session, moment),
            workers=staff,
            retrying=retrying_jobs(session, moment),
            our_failures=failures.recent(session, MOST_LISTED, ours=True),
            their_failures=failures.recent(session, MOST_LISTED, ours=False),
            most_listed=MOST_LISTED,
        )


def present(session: Session) -> datetime:
    """By the clock that leases go by."""
    return database_time(session.connection())


def job_state(moment: datetime) -> ColumnElement[str]:
    """A job whose lease has run out is waiting, though no reconciler may be left to say so."""
    return case(
        (col(Job.leased_until) > moment, "running"),
        (col(Job.not_before) > moment, "delayed"),
        else_="waiting",
    )


def is_retrying(moment: datetime) -> ColumnElement[bool]:
    """An attempt has failed since the job last made progress."""
    was_let_go = and_(Job.attempts > 0, col(Job.leased_until).is_(None))
    # An attempt that an outage spoilt is not counted, and shows only in the pause after it.
    is_paused = and_(col(Job.last_error).is_not(None), Job.not_before > moment)
    return or_(Job.attempts > 1, was_let_go, is_paused)


def retrying_jobs(session: Session, moment: datetime) -> list[OpenJob]:
    return _described(session, _jobs(moment).where(is_retrying(moment)).limit(MOST_LISTED))


def stranded_submissions(session: Session) -> list[str]:
    """Unfinished, and with no job. Only a damaged or hand-edited database has any."""
    has_job = select(Job).where(col(Job.submission_id) == Submission.id).exists()
    unfinished = col(Submission.status).in_(UNFINISHED)
    stranded = select(col(Submission.id)).where(unfinished, ~has_job)
    return list(session.scalars(stranded.limit(MOST_LISTED)))


def worker_reports(settings: Settings, session: Session, moment: datetime) -> list[WorkerReport]:
    held = defaultdict(list)
    for job in _described(session, _jobs(moment).where(col(Job.leased_until) > moment)):
        held[job.worker].append(job)
    heard_since = moment - timedelta(seconds=settings.lease_seconds)

    def state(worker: Worker) -> WorkerState:
        if worker.seen_at <= heard_since:
            return "silent"
        if worker.draining:
            return "draining"
        return "unfit" if not worker.resources else "busy" if held[worker.id] else "idle"

    return [
        WorkerReport(
            id=worker.id,
            host=worker.host,
            resources=worker.resources.replace(",", " ").split(),
            state=state(worker),
            seen_at=worker.seen_at,
            jobs=held[worker.id],
        )
        for worker in session.scalars(select(Worker).order_by(col(Worker.host), col(Worker.id)))
    ]


def resource_queues(
    session: Session, moment: datetime, staff: list[WorkerReport]
) -> list[ResourceQueue]:
    query = select(col(Job.resource), *_backlog(moment)).group_by(col(Job.resource))
    rows = {row.resource: row._asdict() for row in session.connection().execute(query)}
    taking = [each.resources for each in staff if each.state in ("idle", "busy")]
    empty = {"waiting": 0, "running": 0, "delayed": 0, "waiting_since": None}
    return [
        ResourceQueue.model_validate(
            rows.get(name, empty)
            | {"resource": name, "workers": sum(name in served for served in taking)}
        )
        for name in sorted({"cpu", *rows}.union(*taking))
    ]


def _team_queues(session: Session, moment: datetime) -> list[TeamQueue]:
    open_submissions = func.count(distinct(col(Job.submission_id))).label("submissions")
    query = (
        select(col(Team.name).label("team"), open_submissions, *_backlog(moment))
        .select_from(Job)
        .outerjoin(Submission, col(Submission.id) == Job.submission_id)
        .outerjoin(Team, col(Team.id) == Submission.team_id)
        .group_by(col(Team.name))
        .order_by(func.count().desc(), func.coalesce(Team.name, ""))
        .limit(MOST_LISTED)
    )
    return [TeamQueue(**row._asdict()) for row in session.connection().execute(query)]


def _backlog(moment: datetime) -> list[ColumnElement[Any]]:
    state = job_state(moment)
    return [
        *(func.count().filter(state == it).label(it) for it in ("waiting", "running", "delayed")),
        func.min(Job.not_before).filter(state == "waiting").label("waiting_since"),
    ]


def _jobs(moment: datetime) -> _JobRows:
    return (
        select(Job, job_state(moment), col(Submission.name), col(Team.name), col(Version.slug))
        .outerjoin(Submission, col(Submission.id) == Job.submission_id)
        .outerjoin(Team, col(Team.id) == Submission.team_id)
        .outerjoin(Version, col(Version.id) == Job.version_id)
        .order_by(col(Job.id))
    )


def _described(session: Session, jobs: _JobRows) -> list[OpenJob]:
    return [
        OpenJob(
            id=job.id,
            kind=job.kind,
            resource=job.resource,
            state=state,
            submission=job.submission_id,
            name=name,
            team=team,
            benchmark=slug,
            episodes=len(job.positions),
            attempts=job.attempts,
            due_at=job.not_before,
            worker=job.worker,
            last_error=job.last_error and masked(job.last_error),
        )
        for job, state, name, team, slug in session.exec(jobs)  # type: ignore[call-overload]
    ]
