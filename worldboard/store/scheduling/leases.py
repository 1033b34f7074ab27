"""Who may work on a job: claims, fencing tokens, retries, and the recovery of lost work."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache

from sqlalchemy import ColumnElement, Update, bindparam
from sqlmodel import Session, and_, col, select, update

from worldboard.store._clock import database_time
from worldboard.store._site import Site
from worldboard.store.scheduling import shares
from worldboard.store.submitting import submissions
from worldboard.store.tables import RESOURCES, UNFINISHED, DataImport, Job, Submission, Version, now

_LONGEST_WAIT_SECONDS = 300
_STAGES = {"prepare": "preparing", "play": "playing", "rank": "ranking"}
_GAVE_UP = (
    "The service could not score this submission, through a fault of its own, and has stopped "
    "trying. It does not count against your quota. Submit it again, or tell the organiser."
)
_MOST_IMPORT_ATTEMPTS = 3
"""Each may take minutes, and data that crashes a worker would crash the next."""
_GAVE_UP_IMPORT = (
    "The workers could not make this draft, and have stopped trying. Their log says why. "
    "`worldboard benchmark import --draft` on the server shows the fault directly."
)
_UNOFFERED = (
    "This needs a worker with a {}, and the site has had none for {:g} seconds. It does not count "
    "against your quota. Ask the organiser to start one, then submit it again."
)
_LONGEST_ERROR = 2000
_MOST_RACES = 5


class LeaseLost(Exception):
    """The job was cancelled, or has passed to another worker. Nothing was written."""


@dataclass(frozen=True)
class Lease:
    """The right to do one job. The rows are copies, as they were at the claim."""

    job: Job
    of_version: Version | None
    submission: Submission | None
    worker: str
    resources: Sequence[str] = RESOURCES
    """All that its worker serves."""
    taken_at: float = field(default_factory=time.monotonic)
    recalled: threading.Event = field(default_factory=threading.Event, compare=False)
    """Set by a worker that wants the job to end at its next pause."""

    @property
    def version(self) -> Version:
        assert self.of_version is not None, "An import has no version."
        return self.of_version


@dataclass(frozen=True)
class Held:
    """A transaction in which the lease is known to be good, with its rows locked."""

    session: Session
    job: Job
    submission: Submission | None


def claim(site: Site, job_id: int, worker: str) -> Lease | None:
    """One job, out of turn. None if it is done, taken, or waiting to be retried."""
    with site.writing() as session:
        taking = _taking(and_(col(Job.id) == job_id, _is_free(_now(session))))
        job = session.scalar(taking, {"taker": worker, "until": _lease_end(site, session)})
    return _begin(site, job, RESOURCES) if job else None


def claim_next(site: Site, worker: str, resources: Sequence[str] = RESOURCES) -> Lease | None:
    """The job whose turn it is, of those that need one of `resources`."""
    for _ in range(_MOST_RACES):
        # Idle workers ask this too, and on SQLite a writer would keep the others waiting.
        with site.reading() as session:
            line = shares.line(site, session, worker, resources)
        if not line:
            return None
        with site.writing() as session:
            values = shares.parameters(site, session, worker) | {"until": _lease_end(site, session)}
            whose = ({"team": each.team_id, "wanted": each.resource} for each in line)
            taken = (session.scalar(_taking_a_teams_first(), values | each) for each in whose)
            job = next(filter(None, taken), None)
        if job and (lease := _begin(site, job, resources)):
            return lease
    return None


@contextmanager
def holding(site: Site, lease: Lease) -> Iterator[Held]:
    """Every write of a worker goes through here. Raises LeaseLost."""
    with _locked(site, lease.job) as held:
        if held.job.fence != lease.job.fence or not _is_live(held):
            raise LeaseLost
        yield held


def is_held(site: Site, lease: Lease) -> bool:
    with site.reading() as session:
        return session.exec(select(Job.id).where(_is_ours(session, lease))).first() is not None


def renew(site: Site, lease: Lease) -> None:
    """It waits for no submission's lock, which a worker that is paused may hold."""
    with site.writing() as session:
        connection = session.connection()
        longer = update(Job).values(leased_until=_lease_end(site, session))
        if not connection.execute(longer.where(_is_ours(session, lease))).rowcount:
            raise LeaseLost
        if lease.job.submission_id is not None:
            own = select(Submission.id).where(Submission.id == lease.job.submission_id)
            unlocked = col(Submission.id).in_(own.with_for_update(key_share=True, skip_locked=True))
            connection.execute(
                update(Submission).where(unlocked).values(heartbeat_at=_now(session))
            )


def hand_back(site: Site, lease: Lease, error: str | None = None) -> None:
    """For a worker that is told to stop, gives way or is unfit. It does not count as an attempt."""
    with holding(site, lease) as held:
        held.job.leased_until = None
        held.job.attempts = max(0, held.job.attempts - 1)
        held.job.last_error = _storable(error) or held.job.last_error
        _note_waiting(held)
    site.queue.wake(held.job)


def retry_later(site: Site, lease: Lease, error: str | None = None, *, counts: bool = True) -> None:
    """For a fault of ours. Each wait is twice the last."""
    with holding(site, lease) as held:
        held.job.last_error = _storable(error)
        held.job.attempts -= 0 if counts else 1
        _release(site, held, wait=min(2 ** min(held.job.attempts, 16), _LONGEST_WAIT_SECONDS))


def end_import(held: Held, error: str | None) -> None:
    row = held.session.get_one(DataImport, held.job.import_id)
    row.error = _storable(error)
    row.ended_at = now()
    held.session.delete(held.job)


def release_expired(site: Site, was_away: Callable[[], bool] = lambda: False) -> list[int]:
    """Free the jobs of workers that have gone silent, at no attempt if the database `was_away`."""
    with site.reading() as session:
        expired = session.exec(select(Job).where(col(Job.leased_until) <= _now(session))).all()
    released = []
    for job in expired:
        with suppress(LeaseLost), _locked(site, job, patient=False) as held:
            if held.job.leased_until is not None and not _is_live(held):
                if was_away():
                    held.job.attempts = max(0, held.job.attempts - 1)
                    held.job.last_error = "Its lease ran out while the database did not answer."
                else:
                    held.job.last_error = f"Its worker, {held.job.worker}, went silent."
                _release(site, held, wait=0)
                released.append(job.id)
    return released


def end_unoffered(site: Site, resource: str) -> list[int]:
    """End what has waited out the time for a resource, which the caller has seen none offer."""
    seconds = site.settings.resource_wait_seconds
    reason = _UNOFFERED.format(resource.upper(), seconds)
    with site.reading() as session:
        stale = and_(Job.resource == resource, _is_free(_now(session) - timedelta(seconds=seconds)))
        has_owner = col(Job.submission_id).is_not(None) | col(Job.import_id).is_not(None)
        jobs = session.exec(select(Job).where(stale, has_owner).limit(1000)).all()
    ended = []
    for job in jobs:
        with suppress(LeaseLost), _locked(site, job, patient=False) as held:
            if held.job.leased_until is not None:
                continue
            if held.submission is None:
                end_import(held, reason)
            else:
                _give_up(site, held, reason, f"No worker offered a {resource.upper()}.")
            ended.append(job.id)
    return ended


def claimable(site: Site) -> list[Job]:
    """All that are free, oldest first. Workers use `claim_next`."""
    with site.reading() as session:
        return list(session.exec(select(Job).where(_is_free(_now(session))).order_by(col(Job.id))))


def should_give_way(site: Site, lease: Lease) -> bool:
    """Whether its worker is leaving, or owes its time to other work."""
    seconds = time.monotonic() - lease.taken_at
    return lease.recalled.is_set() or shares.is_outranked(
        site, lease.job, lease.worker, lease.resources, seconds
    )


def _taking(which: ColumnElement[bool]) -> Update:
    """It locks the job alone, and `_begin` the submission, so neither waits holding the other."""
    taken = update(Job).values(
        fence=Job.fence + 1,
        attempts=Job.attempts + 1,
        worker=bindparam("taker"),
        leased_until=bindparam("until"),
    )
    return (
        taken.where(which)
        .returning(Job)
        .execution_options(dml_strategy="orm", synchronize_session=False)
    )


@cache
def _taking_a_teams_first() -> Update:
    first = shares.first_job(bindparam("team")).with_for_update(skip_locked=True)
    return _taking(col(Job.id) == first.scalar_subquery())


def _begin(site: Site, job: Job, resources: Sequence[str]) -> Lease | None:
    assert job.worker is not None
    with suppress(LeaseLost), holding(site, Lease(job, None, None, job.worker)) as held:
        if (submission := held.submission) is not None:
            submission.heartbeat_at = _now(held.session)
            if submission.status in UNFINISHED:
                submission.stage = _STAGES[job.kind]
                if job.kind != "prepare":
                    submission.status = "running"
        # The wait for the lock is no part of the lease.
        held.job.leased_until = _lease_end(site, held.session)
        version = held.session.get_one(Version, job.version_id) if job.version_id else None
        return Lease(held.job, version, submission, job.worker, resources)
    return None


@contextmanager
def _locked(site: Site, job: Job, *, patient: bool = True) -> Iterator[Held]:
    """Unless `patient`, a row that another holds counts as lost."""
    with site.writing() as session:
        submission = None
        if job.submission_id is not None:
            lock = {"key_share": True, "skip_locked": not patient}
            if not (submission := session.get(Submission, job.submission_id, with_for_update=lock)):
                raise LeaseLost
        present = session.get(Job, job.id, with_for_update={"skip_locked": not patient})
        if present is None:
            raise LeaseLost
        yield Held(session, present, submission)


def _now(session: Session) -> datetime:
    return database_time(session.connection())


def _lease_end(site: Site, session: Session) -> datetime:
    return _now(session) + timedelta(seconds=site.settings.lease_seconds)


def _is_free(moment: datetime) -> ColumnElement[bool]:
    return and_(col(Job.leased_until).is_(None), Job.not_before <= moment + shares.CLOCK_SLACK)


def _is_ours(session: Session, lease: Lease) -> ColumnElement[bool]:
    job = lease.job
    return and_(Job.id == job.id, Job.fence == job.fence, col(Job.leased_until) > _now(session))


def _is_live(held: Held) -> bool:
    return held.job.leased_until is not None and held.job.leased_until > _now(held.session)


def _storable(error: str | None) -> str | None:
    return submissions.storable(error and error[:_LONGEST_ERROR])


def _note_waiting(held: Held) -> None:
    if held.submission is not None and held.submission.stage == "preparing":
        held.submission.stage = "waiting"


def _give_up(site: Site, held: Held, error: str, cause: str) -> None:
    assert held.submission is not None
    submissions.fail(site, held.session, held.submission, error, charged=False, site_fault=cause)


def _release(site: Site, held: Held, *, wait: float) -> None:
    attempts, most = held.job.attempts, site.settings.max_attempts
    if held.submission is not None and attempts >= most:
        _give_up(site, held, _GAVE_UP, held.job.last_error or _GAVE_UP)
    elif held.job.import_id is not None and attempts >= min(most, _MOST_IMPORT_ATTEMPTS):
        end_import(held, _GAVE_UP_IMPORT)
    else:
        held.job.leased_until = None
        held.job.not_before = _now(held.session) + timedelta(seconds=wait)
        _note_waiting(held)
