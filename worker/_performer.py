"""Does one job at a time under a lease, and settles how it ended."""

import logging
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from worldboard._logs import about, masked
from worldboard.errors import PlatformError, UnprovidedError
from worldboard.sandboxes import Backend
from worldboard.sandboxes.relay import Interrupted
from worldboard.store import Site
from worldboard.store.scheduling import leases, pipeline, shares, workers
from worldboard.store.scheduling.leases import Lease, LeaseLost
from worldboard.worker import _faults
from worldboard.worker._grip import Grip
from worldboard.worker._jobs import JOBS, Assignment

log = logging.getLogger("worldboard.worker")

_LONGEST_REST_SECONDS = 5
_HALT_AFTER_SECONDS = 1
_MOST_FAILURES_REMEMBERED = 10_000


class Performer:
    """Its methods are for different threads. Calls that do jobs take turns."""

    def __init__(
        self, site: Site, backend: Backend, worker_id: str, resources: Sequence[str] = ("cpu",)
    ) -> None:
        self.id = worker_id
        self.resources = resources
        self.is_fit = True
        self.jobs_taken = 0
        self._site = site
        self._backend = backend
        self._busy = threading.Lock()
        self._letting_go = threading.Lock()
        self._leaving = threading.Event()
        self._grip: Grip | None = None
        self._reported_at: float | None = None
        self._failed_fences: dict[int, int] = {}

    @property
    def is_busy(self) -> bool:
        return self._busy.locked()

    @property
    def has_job(self) -> bool:
        return self._grip is not None

    def work(self) -> None:
        """Do the jobs whose turn it is, until none is left."""
        claim = partial(leases.claim_next, self._site, self.id, self.resources)
        with self._busy:
            while self._take(claim):
                self._await_fitness()

    def perform(self, job_id: int) -> None:
        """Do one job, out of turn."""
        with self._busy:
            self._take(partial(leases.claim, self._site, job_id, self.id))

    def examine(self) -> None:
        """Return once this worker is fit for work, and take none until then."""
        with self._busy:
            self._check_fitness()
            self._await_fitness()

    def beat(self) -> None:
        # In this order, so that a worker is never forgotten while its lease is live.
        asked_at = time.monotonic()
        workers.report(
            self._site,
            self.id,
            host=socket.gethostname(),
            resources=self.resources if self.is_fit else (),
            draining=self._leaving.is_set(),
        )
        self._reported_at = asked_at
        if grip := self._grip:
            grip.renew()

    def verify(self) -> None:
        """Learn of a cancellation sooner than the next beat would."""
        if grip := self._grip:
            grip.verify()

    def enforce(self) -> None:
        """End the sandboxes of a job that must stop, but is stuck where it cannot see that."""
        if (grip := self._grip) and grip.is_ended:
            time.sleep(_HALT_AFTER_SECONDS)
            with self._letting_go:
                if self._grip is grip:
                    self._backend.halt()

    def is_stalled(self) -> bool:
        """Ask at least once a second."""
        grip = self._grip
        return grip is not None and grip.quiet_seconds() > self._site.settings.stall_seconds

    def drain(self) -> None:
        """Take no new job, and hand the present one back at its next pause."""
        self._leaving.set()
        if grip := self._grip:
            grip.lease.recalled.set()

    def stop(self, patience: float, fault: str | None = None) -> None:
        """Hand the present job back, or with a `fault` fail it. Stuck work is not waited for."""
        self.drain()
        if (grip := self._grip) is None:
            self._busy.acquire(timeout=patience)
            return
        with suppress(LeaseLost):
            if fault:
                leases.retry_later(self._site, grip.lease, fault)
            grip.end()
            if not self._busy.acquire(timeout=patience):
                leases.hand_back(self._site, grip.lease)

    def _take(self, claim: Callable[[], Lease | None]) -> bool:
        if self._leaving.is_set() or not self.is_fit:
            return False
        # After a long pause it may be forgotten, and others would sweep its new sandboxes away.
        half_a_lease_ago = time.monotonic() - self._site.settings.lease_seconds / 2
        if self._reported_at is None or self._reported_at < half_a_lease_ago:
            self.beat()
        if (lease := claim()) is None:
            return False
        self.jobs_taken += 1
        self._grip = grip = Grip(self._site, lease)
        if self._leaving.is_set():
            grip.end()
        job = lease.job
        subject = {"submission": job.submission_id} if job.submission_id else {}
        try:
            with about(**subject, job=job.id, worker=self.id):
                self._attempt(grip)
        finally:
            with self._letting_go:
                self._grip = None
        shares.end_turn(self._site, job, time.monotonic() - lease.taken_at)
        return True

    def _attempt(self, grip: Grip) -> None:
        lease = grip.lease
        slug = lease.of_version.slug if lease.of_version else None
        what = f"{lease.job.kind} {lease.job.submission_id or slug or lease.job.import_id}"
        try:
            JOBS[lease.job.kind](Assignment(self._site, self._backend, lease, grip.should_stop))
        except LeaseLost:
            ending = "cancelled, or passed to another worker"
        except Exception as error:
            ending = self._settle(grip, what, error)
        else:
            ending = "done"
        log.info("%s: %s, after %.1f s.", what, ending, time.monotonic() - lease.taken_at)

    def _settle(self, grip: Grip, what: str, error: Exception) -> str:
        ending, write = self._ending_for(grip, what, error)
        while True:
            try:
                write()
            except LeaseLost:
                return "cancelled, or passed to another worker"
            except (SQLAlchemyError, PlatformError) as outage:
                if grip.has_run_out or not _faults.is_database_outage(outage):
                    grip.end()
                    log.warning("%s: its end could not be written: %s", what, outage)
                    return "left until its lease runs out"
                time.sleep(0.5)
            else:
                return ending

    def _ending_for(
        self, grip: Grip, what: str, error: Exception
    ) -> tuple[str, Callable[[], None]]:
        """The words for its end, and what writes that."""
        site, lease = self._site, grip.lease
        hand_back = partial(leases.hand_back, site, lease)
        if grip.is_ended or isinstance(error, Interrupted):
            return "handed back", hand_back
        foreseen = isinstance(error, PlatformError) or _faults.is_uploads_fault(error)
        cause = masked(str(error) if foreseen else f"{type(error).__name__}: {error}")
        if _faults.is_database_outage(error):
            log.warning("%s: the database failed: %s", what, cause)
            self._leaving.wait(1)
            return "handed back", partial(hand_back, cause)
        # Before any blame: a full disk fails a sound build too.
        if fault := self._check_fitness():
            return "handed back", partial(hand_back, masked(fault))
        if _faults.is_uploads_fault(error):
            charged, ours = _faults.is_charged(lease, error), isinstance(error, UnprovidedError)
            refuse = partial(pipeline.refuse, site, lease, str(error), charged=charged, ours=ours)
            return f"refused: {str(error)[:200]!r}", refuse
        log.error(
            "%s: attempt %d failed: %s",
            *(what, lease.job.attempts, error),
            exc_info=None if foreseen else error,
        )
        return "failed", partial(self._retry_later, lease, cause)

    def _retry_later(self, lease: Lease, cause: str) -> None:
        """A second failure in a row here does not count, while another worker could try."""
        job, counts = lease.job, True
        if job.attempts > 1 and self._failed_fences.get(job.id) == job.fence - 1:
            with self._site.reading() as session:
                counts = workers.count_by_resource(self._site, session)[job.resource] < 2
        leases.retry_later(self._site, lease, cause, counts=counts)
        if len(self._failed_fences) > _MOST_FAILURES_REMEMBERED:
            self._failed_fences.clear()
        self._failed_fences[job.id] = job.fence

    def _check_fitness(self) -> str | None:
        fault = _faults.unfitness(self._site, self._backend)
        if fault and self.is_fit:
            log.error("This worker takes no job until this is mended: %s", fault)
        elif not fault and not self.is_fit:
            log.info("This worker is fit for work again.")
            with suppress(PlatformError):  # What could not be removed meanwhile.
                self._backend.halt()
        self.is_fit = fault is None
        return fault

    def _await_fitness(self) -> None:
        """An unfit worker spends no job's attempts, and does not count as live."""
        rest = 0.5
        while not self.is_fit and not self._leaving.wait(rest):
            self._check_fitness()
            rest = min(2 * rest, _LONGEST_REST_SECONDS)
