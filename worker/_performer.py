"""Does one job at a time under a lease, and decides whose fault a failure is."""

import logging
import threading
import time
from contextlib import suppress

from worldboard.errors import PlatformError, SubmissionError, UnprovidedError, UploadError
from worldboard.sandboxes import Backend
from worldboard.sandboxes.relay import Interrupted
from worldboard.store import Site, leases, pipeline, wording, workers
from worldboard.store.leases import Lease, LeaseLost
from worldboard.worker._jobs import JOBS, Assignment

log = logging.getLogger("worldboard.worker")


class Performer:
    """Its methods are for different threads. Calls of `perform` take turns."""

    def __init__(self, site: Site, backend: Backend, worker_id: str) -> None:
        self._site = site
        self._backend = backend
        self._id = worker_id
        self._busy = threading.Lock()
        self._lease: Lease | None = None
        self._lost: Lease | None = None
        self._stopping = False
        self._backend_down = False

    def perform(self, job_id: int) -> None:
        with self._busy:
            self._await_backend()
            if self._stopping or (lease := leases.claim(self._site, job_id, self._id)) is None:
                return
            self._lease = lease
            try:
                with suppress(LeaseLost):
                    self._attempt(lease)
            finally:
                self._lease = None

    def beat(self) -> None:
        # In this order, so that a worker is never forgotten while its lease is live.
        if not self._backend_down:
            workers.report(self._site, self._id)
        if (lease := self._lease) is not None:
            try:
                leases.renew(self._site, lease)
            except LeaseLost:
                self._lost = lease

    def stop(self, patience: float) -> None:
        """Hand the present job back. Work that does not stop in time is not waited for."""
        self._stopping = True
        if not self._busy.acquire(timeout=patience) and (lease := self._lease) is not None:
            with suppress(LeaseLost):
                leases.hand_back(self._site, lease)

    def _await_backend(self) -> None:
        """A worker without sandboxes spends no job's attempts, and does not count as live."""
        while not self._stopping:
            try:
                self._backend.runtime_image()
                break
            except PlatformError as error:
                if not self._backend_down:
                    log.error("This worker waits until its sandboxes work again: %s", error)
                self._backend_down = True
                time.sleep(1)
        if self._backend_down:
            self._backend_down = False
            self.beat()

    def _attempt(self, lease: Lease) -> None:
        slug = lease.of_version.slug if lease.of_version else None
        what = f"{lease.job.kind} {lease.job.submission_id or slug or lease.job.import_id}"
        work = Assignment(
            self._site, self._backend, lease, lambda: self._stopping or self._lost is lease
        )
        try:
            JOBS[lease.job.kind](work)
        except LeaseLost:
            log.info("%s: cancelled, or passed to another worker.", what)
        except Exception as error:
            if self._stopping or isinstance(error, Interrupted):
                leases.hand_back(self._site, lease)
            elif isinstance(error, SubmissionError):
                log.info("%s: refused: %r", what, str(error)[:200])
                pipeline.refuse(self._site, lease, str(error), charged=_is_charged(lease, error))
            else:
                foreseen = isinstance(error, PlatformError)
                log.error(
                    "%s: attempt %d failed: %s",
                    *(what, lease.job.attempts, error),
                    exc_info=not foreseen,
                )
                leases.retry_later(self._site, lease)
        else:
            log.log(logging.DEBUG if lease.job.kind == "play" else logging.INFO, "%s: done.", what)


def _is_charged(lease: Lease, error: SubmissionError) -> bool:
    """Refused outputs are free, and so is what may be outputs that are too broken to tell."""
    if isinstance(error, UnprovidedError):
        return False
    return not (isinstance(error, UploadError) and wording.outputs_of(lease.version.track))
