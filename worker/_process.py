"""A worker process: its threads, and its orderly end."""

import logging
import os
import secrets
import signal
import threading
from collections.abc import Callable
from contextlib import closing

from worldboard.errors import InputError
from worldboard.sandboxes import open_backend
from worldboard.store import Site, model_keys, workers
from worldboard.worker import _reconciler
from worldboard.worker._listener import listen, stand_in
from worldboard.worker._performer import Performer

log = logging.getLogger("worldboard.worker")

_BEATS_A_LEASE = 7
_PATIENCE_SECONDS = 3


def run_worker(site: Site) -> None:
    """Work until SIGINT or SIGTERM. Call from the main thread."""
    if site.settings.redis_url is None:
        raise InputError(
            "A worker needs the queue. Set WORLDBOARD_REDIS_URL, or start `worldboard serve` on "
            "this data folder first."
        )
    model_keys.prepare(site)
    worker_id = f"{os.getpid()}-{secrets.token_hex(4)}"
    owner = _reconciler.sandbox_owner(site, worker_id)
    beat = site.settings.lease_seconds / _BEATS_A_LEASE
    with closing(open_backend(owner)) as backend:
        performer = Performer(site, backend, worker_id)
        performer.beat()
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stopping.set())
        _start(listen, site, site.settings.redis_url, performer.perform, stopping)
        _start(_repeat, lambda: stand_in(site, performer.perform), beat, stopping)
        beating = _start(_repeat, performer.beat, beat, stopping)
        _start(_repeat, lambda: _reconciler.requeue(site), beat, stopping)
        _start(_repeat, lambda: _reconciler.clear_away(site, backend), 5 * beat, stopping)
        log.info("Worker %s is ready, with %s sandboxes.", worker_id, backend.name)
        # Not `stopping.wait()`: a signal's handler must not need a lock that this thread holds.
        beating.join()
        performer.stop(_PATIENCE_SECONDS)
        workers.leave(site, worker_id)
        backend.sweep(lambda other: other == owner)


def _start(target: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread


def _repeat(duty: Callable[[], None], seconds: float, stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            duty()
        except Exception as error:
            log.warning("A routine duty failed, and will be tried again: %s", error)
        stopping.wait(seconds)
