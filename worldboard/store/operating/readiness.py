"""Whether a site's parts answer. It says so quickly, even of one that hangs."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from datetime import timedelta

from sqlmodel import col, select

from worldboard._logs import masked
from worldboard.errors import PlatformError
from worldboard.schemas.operations import PartCheck, Readiness
from worldboard.store._clock import database_time
from worldboard.store._site import Site
from worldboard.store.operating import inspection
from worldboard.store.operating.probing import in_background
from worldboard.store.scheduling import workers
from worldboard.store.tables import Installation, Worker

PATIENCE_SECONDS = 2.0
FRESH_SECONDS = 1.0
"""Anyone may ask, and each check of the blob store is a write, so answers are shared."""
_LOST_SECONDS = 20.0
"""A question on a dead connection may never end. Another is then asked beside it."""

log = logging.getLogger(__name__)


def is_live_worker(site: Site) -> bool:
    """Whether this very process reports to the database, and has sandboxes that work."""
    heard = select(Worker.seen_at).where(
        col(Worker.id).startswith(f"{os.getpid()}-"),
        Worker.host == socket.gethostname(),
        Worker.resources != "",
    )
    with site.reading() as session:
        lease = timedelta(seconds=site.settings.lease_seconds)
        since = database_time(session.connection()) - lease
        return any(seen_at > since for seen_at in session.exec(heard))


def _ask_database(site: Site) -> str:
    with site.reading() as session:
        session.exec(select(Installation.id)).one()
    if obstacle := inspection.obstacle_to_writing(site.engine):
        raise PlatformError(obstacle)
    return "It answers."


def _ask_blobs(site: Site) -> str:
    site.blobs.check()
    return "It takes files."


def _ask_redis(site: Site) -> str:
    if site.settings.redis_url is None:
        raise PlatformError("WORLDBOARD_REDIS_URL is not set.")
    if not site.queue.answers():
        raise PlatformError("Check WORLDBOARD_REDIS_URL, and that Redis runs.")
    return "It answers."


def _ask_workers(site: Site) -> str:
    if not (live := workers.live(site)):
        raise PlatformError("Start one with `worldboard worker`.")
    return f"{live} live."


@dataclass(frozen=True)
class _Part:
    ask: Callable[[Site], str]
    essential: bool
    without_it: str
    """What anyone may be told. An error's own words may name hosts and paths."""


_PARTS = {
    "database": _Part(_ask_database, True, "It cannot be used, so submissions are refused."),
    "blobs": _Part(_ask_blobs, True, "It takes no files, so submissions are refused."),
    "redis": _Part(_ask_redis, False, "It is away, so jobs start a few seconds later."),
    "workers": _Part(_ask_workers, False, "None is known to be live, so submissions wait."),
}


class Probes:
    """One for a process. Threads may share it."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._lock = threading.Lock()
        self._asked: dict[str, tuple[float, Future[str]]] = {}
        self._failing: set[str] = set()

    def report(self, *, with_causes: bool = False) -> Readiness:
        """Causes are for admins."""
        with self._lock:
            asked = {name: self._question(name) for name in _PARTS}
        for since, answer in asked.values():
            wait([answer], max(0, since + PATIENCE_SECONDS - time.monotonic()))
        checks = {name: self._check(name, it, with_causes) for name, (_, it) in asked.items()}
        failing = [_PARTS[name] for name, check in checks.items() if not check.ok]
        if any(part.essential for part in failing):
            return Readiness(status="unavailable", checks=checks)
        return Readiness(status="degraded" if failing else "ok", checks=checks)

    def _question(self, name: str) -> tuple[float, Future[str]]:
        if name in self._asked:
            since, answer = self._asked[name]
            if time.monotonic() - since < (FRESH_SECONDS if answer.done() else _LOST_SECONDS):
                return since, answer
        ask = _PARTS[name].ask
        self._asked[name] = time.monotonic(), in_background(lambda: ask(self._site))
        return self._asked[name]

    def _check(self, name: str, answer: Future[str], with_cause: bool) -> PartCheck:
        if not answer.done():
            cause = f"No answer came in {PATIENCE_SECONDS:g} seconds."
        elif error := answer.exception():
            cause = masked(str(getattr(error, "orig", error)).strip())
        else:
            self._failing.discard(name)
            return PartCheck(ok=True, detail=answer.result())
        part = _PARTS[name]
        if name not in self._failing:
            self._failing.add(name)
            log.warning("The check of %s fails. %s %s", name, part.without_it, cause)
        return PartCheck(ok=False, detail=part.without_it + f" {cause}" * with_cause)
