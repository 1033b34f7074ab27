"""The figures that monitoring reads from SQL. Every web role gives the same."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, get_args

from sqlalchemy import ColumnElement, case, select
from sqlmodel import Session, col, func

from worldboard.schemas import Status
from worldboard.schemas.operations import WorkerState
from worldboard.store._site import Site
from worldboard.store.operating import failures, operations
from worldboard.store.tables import UNFINISHED, Job, Submission

_KINDS = ("prepare", "play", "rank", "conditions", "views", "import")
_JOB_STATES = ("waiting", "running", "delayed")

_Values = Mapping[tuple[str, ...], float]


@dataclass(frozen=True)
class Gauge:
    name: str
    meaning: str
    labels: Sequence[str]
    values: _Values


def read(site: Site) -> list[Gauge]:
    with site.consistent() as session:
        return [*_of_work(site, session), *_of_submissions(session)]


def _of_work(site: Site, session: Session) -> list[Gauge]:
    moment = operations.present(session)
    staff = operations.worker_reports(site.settings, session, moment)
    queues = operations.resource_queues(session, moment, staff)
    resources = [queue.resource for queue in queues]
    jobs = _counted(session, col(Job.kind), col(Job.resource), operations.job_state(moment))
    retrying = _counted(session, col(Job.kind), where=operations.is_retrying(moment))
    waits = {(it.resource,): (moment - (it.waiting_since or moment)) for it in queues}
    return [
        Gauge(
            "jobs",
            "Jobs that are still to do.",
            ("kind", "resource", "state"),
            _with_zeros(jobs, _KINDS, resources, _JOB_STATES),
        ),
        Gauge(
            "jobs_retrying",
            "Jobs that have failed an attempt since their last progress.",
            ("kind",),
            _with_zeros(retrying, _KINDS),
        ),
        Gauge(
            "oldest_waiting_job_seconds",
            "How long the oldest job that a worker could take has waited.",
            ("resource",),
            {resource: wait.total_seconds() for resource, wait in waits.items()},
        ),
        Gauge(
            "workers",
            "Workers that the database knows.",
            ("state",),
            _with_zeros(Counter((each.state,) for each in staff), get_args(WorkerState)),
        ),
        Gauge(
            "queue_workers",
            "Live workers that take a resource's jobs.",
            ("resource",),
            {(queue.resource,): queue.workers for queue in queues},
        ),
    ]


def _of_submissions(session: Session) -> list[Gauge]:
    statuses = _counted(session, col(Submission.status))
    fault = case((failures.is_ours(), "ours"), else_="theirs")
    failed = col(Submission.status) == "failed"
    unfinished = col(Submission.status).in_(UNFINISHED)
    to_play = col(Submission.episodes_total) - Submission.episodes_done
    sums = select(func.sum(Submission.episodes_done), func.sum(to_play).filter(unfinished))
    played, waiting = session.connection().execute(sums).one()
    return [
        Gauge(
            "submissions", "All submissions.", ("status",), _with_zeros(statuses, get_args(Status))
        ),
        Gauge(
            "failed_submissions",
            "Failed submissions, by whose fault it was.",
            ("fault",),
            _with_zeros(_counted(session, fault, where=failed), ("ours", "theirs")),
        ),
        Gauge(
            "episodes",
            "Episodes that have a result, and those that unfinished submissions still lack.",
            ("state",),
            {("played",): played or 0, ("waiting",): waiting or 0},
        ),
    ]


def _counted(session: Session, *by: Any, where: ColumnElement[bool] | None = None) -> _Values:
    # Grouped outside, as PostgreSQL takes two copies of a CASE with parameters for two things.
    rows = select(*by).where(*([] if where is None else [where])).subquery()
    query = select(*rows.c, func.count()).group_by(*rows.c)
    return {tuple(labels): count for *labels, count in session.connection().execute(query)}


def _with_zeros(values: _Values, *labels: Iterable[str]) -> _Values:
    """An alert cannot compare a series that is not there."""
    return {**dict.fromkeys(product(*labels), 0), **values}
