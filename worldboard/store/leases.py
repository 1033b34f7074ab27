"""Who may work on a job: claims, fencing tokens, retries, and the recovery of lost work."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from worldboard.store import submissions
from worldboard.store._site import Site
from worldboard.store.tables import DataImport, Job, Submission, Version, now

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
_LONGEST_ERROR = 2000


class LeaseLost(Exception):
    """The job was cancelled, or has passed to another worker. Nothing was written."""


@dataclass(frozen=True)
class Lease:
    """The right to do one job. The rows are copies, as they were at the claim."""

    job: Job
    of_version: Version | None
    submission: Submission | None
    worker: str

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
    """None if the job is done, taken, or waiting to be retried."""
    with suppress(LeaseLost), _locked(site, job_id) as held:
        job, submission = held.job, held.submission
        if job.leased_until is not None or job.not_before > now():
            return None
        job.fence += 1
        job.attempts += 1
        _extend(site, held)
        if submission is not None and submission.status in submissions.UNFINISHED:
            submission.stage = _STAGES[job.kind]
            if job.kind != "prepare":
                submission.status = "running"
        version = held.session.get_one(Version, job.version_id) if job.version_id else None
        return Lease(job, version, submission, worker)
    return None


@contextmanager
def holding(site: Site, lease: Lease) -> Iterator[Held]:
    """Every write of a worker goes through here. Raises LeaseLost."""
    with _locked(site, lease.job.id) as held:
        if held.job.fence != lease.job.fence or not _is_live(held.job.leased_until):
            raise LeaseLost
        yield held


def renew(site: Site, lease: Lease) -> None:
    with holding(site, lease) as held:
        _extend(site, held)


def hand_back(site: Site, lease: Lease) -> None:
    """For a worker that is told to stop, or gives way. It does not count as an attempt."""
    with holding(site, lease) as held:
        held.job.leased_until = None
        held.job.attempts = max(0, held.job.attempts - 1)
    site.queue.wake(held.job)


def retry_later(site: Site, lease: Lease) -> None:
    """For a fault of ours. Each wait is twice the last."""
    with holding(site, lease) as held:
        _release(site, held, wait=min(2 ** min(held.job.attempts, 16), _LONGEST_WAIT_SECONDS))


def end_import(held: Held, error: str | None) -> None:
    row = held.session.get_one(DataImport, held.job.import_id)
    # An error may quote the upload, and PostgreSQL takes neither NUL nor half a surrogate pair.
    row.error = error and error[:_LONGEST_ERROR].replace("\0", "").encode(errors="replace").decode()
    row.ended_at = now()
    held.session.delete(held.job)


def release_expired(site: Site) -> list[int]:
    """Free the jobs of workers that have gone silent."""
    with site.reading() as session:
        expired = list(session.exec(select(Job.id).where(col(Job.leased_until) <= now())))
    released = []
    for job_id in expired:
        with suppress(LeaseLost), _locked(site, job_id) as held:
            if held.job.leased_until is not None and not _is_live(held.job.leased_until):
                _release(site, held, wait=0)
                released.append(job_id)
    return released


def claimable(site: Site) -> list[Job]:
    """Oldest first."""
    with site.reading() as session:
        return list(session.exec(_free().order_by(col(Job.id))))


def should_give_way(site: Site, lease: Lease) -> bool:
    """Whether this is background work, and other work is waiting for a worker."""
    if not lease.job.background:
        return False
    with site.reading() as session:
        return session.exec(_free().where(~col(Job.background)).limit(1)).first() is not None


def _free() -> SelectOfScalar[Job]:
    return select(Job).where(col(Job.leased_until).is_(None), Job.not_before <= now())


@contextmanager
def _locked(site: Site, job_id: int) -> Iterator[Held]:
    with site.writing() as session:
        owner = session.exec(select(Job.submission_id).where(Job.id == job_id)).first()
        submission = submissions.lock(session, owner) if owner else None
        job = session.get(Job, job_id, with_for_update=True)
        if job is None:
            raise LeaseLost
        yield Held(session, job, submission)


def _is_live(leased_until: datetime | None) -> bool:
    return leased_until is not None and leased_until > now()


def _extend(site: Site, held: Held) -> None:
    held.job.leased_until = now() + timedelta(seconds=site.settings.lease_seconds)
    if held.submission is not None:
        held.submission.heartbeat_at = now()


def _release(site: Site, held: Held, *, wait: float) -> None:
    attempts, most = held.job.attempts, site.settings.max_attempts
    if held.submission is not None and attempts >= most:
        submissions.fail(site, held.session, held.submission, _GAVE_UP, charged=False)
    elif held.job.import_id is not None and attempts >= min(most, _MOST_IMPORT_ATTEMPTS):
        end_import(held, _GAVE_UP_IMPORT)
    else:
        held.job.leased_until = None
        held.job.not_before = now() + timedelta(seconds=wait)
