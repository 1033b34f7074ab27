"""Waits on RQ to be woken, and sees to it that no job waits beside an idle worker."""

import logging
import threading
from collections.abc import Callable
from contextvars import ContextVar

from rq import SimpleWorker
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty

from worldboard.store import Site
from worldboard.store.scheduling import queue, shares
from worldboard.worker._performer import Performer

log = logging.getLogger("worldboard.worker")

_WORKER_TTL = 20
"""RQ then asks Redis anew every 5 s."""
_SILENT_SECONDS = 15
_MOST_RINGS_UNHEARD = 2

_handler: ContextVar[Callable[[], None]] = ContextVar("handler")


def perform(job_id: int) -> None:
    """What every RQ message calls. The job to do is the one whose turn it is, not this one."""
    try:
        _handler.get()()
    except Exception as error:
        # Not raised, or RQ would keep the message as failed.
        log.warning("The worker was woken for job %s, and will look again: %s", job_id, error)


class _ThreadWorker(SimpleWorker):
    """Runs beside the main thread, which owns the signals."""

    death_penalty_class = TimerDeathPenalty
    max_connection_wait_time = 3.0

    def _install_signal_handlers(self) -> None:
        pass

    def subscribe(self) -> None:
        """Nobody sends it RQ's commands, and each loss of Redis would leave a thread behind."""


def listen(site: Site, address: str, performer: Performer, leaving: threading.Event) -> None:
    def work() -> None:
        performer.work()
        # Else it would go on taking the messages that are meant for those that stay.
        if leaving.is_set():
            worker._stop_requested = True

    _handler.set(work)
    names = [site.queue.name_of(resource) for resource in reversed(performer.resources)]
    # RQ gives up when Redis is emptied or lost under it, so it is started again.
    while not leaving.is_set():
        try:
            with queue.connect(address, timeout=_SILENT_SECONDS) as redis:
                worker = _ThreadWorker(
                    names, connection=redis, serializer=JSONSerializer, worker_ttl=_WORKER_TTL
                )
                worker.work(logging_level="ERROR")
        except Exception as error:
            log.warning("Redis does not answer, and will be tried again: %s", error)
        leaving.wait(1)


class Lookout:
    """Only an idle worker looks. A busy one takes the next job by itself."""

    def __init__(self, site: Site, performer: Performer) -> None:
        self._site = site
        self._performer = performer
        self._rings: list[int] = []

    def look(self) -> None:
        """Send the message that was lost. If messages do not get through, do without."""
        performer = self._performer
        if performer.is_busy:
            return
        if not performer.is_fit:
            performer.examine()
        if (first := shares.first_in_line(self._site, performer.id, performer.resources)) is None:
            self._rings = []
            return
        self._rings = [*self._rings[-_MOST_RINGS_UNHEARD:], performer.jobs_taken]
        is_unheard = self._rings.count(performer.jobs_taken) > _MOST_RINGS_UNHEARD
        if is_unheard or not self._site.queue.ring(first.resource, first.job_id):
            performer.work()
