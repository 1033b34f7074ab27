"""A worker process: its threads, and its orderly end."""

import logging
import os
import secrets
import signal
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from worldboard._logs import about
from worldboard.errors import InputError, PlatformError
from worldboard.sandboxes import Backend, open_backend
from worldboard.store import Site, webhooks
from worldboard.store.models import model_keys
from worldboard.store.operating import collection
from worldboard.store.scheduling import workers
from worldboard.worker import _reconciler
from worldboard.worker._listener import Lookout, listen
from worldboard.worker._performer import Performer
from worldboard.worker._webhooks import Courier

log = logging.getLogger("worldboard.worker")

_BEATS_A_LEASE = 7
_LONGEST_LOOK_SECONDS = 2
_VERIFY_SECONDS = 1
_COLLECT_SECONDS = 600
_TICK_SECONDS = 0.1
_PATIENCE_SECONDS = 1.5


def run_worker(site: Site) -> None:
    """Work until SIGINT or SIGTERM. Call from the main thread. Raises PlatformError on a stall."""
    if site.settings.redis_url is None:
        raise InputError(
            "A worker needs the queue. Set WORLDBOARD_REDIS_URL, or start `worldboard serve` on "
            "this data folder first."
        )
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        # No lock is taken here, as the thread that is interrupted may hold it.
        signal.signal(number, lambda number, _: signals.append(number))
    model_keys.prepare(site)
    worker_id = f"{os.getpid()}-{secrets.token_hex(4)}"
    owner = _reconciler.sandbox_owner(site, worker_id)
    with about(worker=worker_id), closing(open_backend(owner)) as backend:
        performer = Performer(site, backend, worker_id, _resources(site, backend))
        # Before its first sandbox, which would else be swept as a dead worker's.
        _try(performer.beat)
        leaving, gone = threading.Event(), threading.Event()
        beating = _start_duties(site, backend, performer, leaving, gone)
        log.info(
            "Worker %s is ready, with %s sandboxes, for %s jobs.",
            *(worker_id, backend.name, " and ".join(performer.resources)),
        )
        while not signals and not performer.is_stalled():
            time.sleep(_TICK_SECONDS)
        leaving.set()
        fault = None
        if signals:
            _drain(site, performer, signals)
        else:
            fault = f"The job gave no sign of life for {site.settings.stall_seconds:g} s."
        # None of these is waited for long: the database may be out of reach.
        _start(performer, partial(performer.stop, _PATIENCE_SECONDS, fault)).join(
            2 * _PATIENCE_SECONDS
        )
        gone.set()
        beating.join(_PATIENCE_SECONDS)
        _start(performer, partial(workers.leave, site, worker_id)).join(_PATIENCE_SECONDS)
        _try(partial(backend.sweep, lambda other: other == owner))
        if fault:
            raise PlatformError(f"{fault} It is tried again, and this worker ends: start it anew.")


def _resources(site: Site, backend: Backend) -> list[str]:
    if site.settings.resources is None:
        return ["cpu", "gpu"] if backend.has_gpus() else ["cpu"]
    resources = site.settings.resources.split(",")
    if "gpu" in resources and backend.name != "docker":
        raise InputError(
            f"WORLDBOARD_RESOURCES offers a GPU, which {backend.name} cannot pass on. Use Docker "
            "with the NVIDIA Container Toolkit, or set it to cpu."
        )
    return resources


def _start_duties(
    site: Site,
    backend: Backend,
    performer: Performer,
    leaving: threading.Event,
    gone: threading.Event,
) -> threading.Thread:
    """Each has a thread, so that one that hangs holds up no other. Gives that of the beat."""
    beat = site.settings.lease_seconds / _BEATS_A_LEASE
    look = min(beat, _LONGEST_LOOK_SECONDS)

    def every(
        seconds: float, duty: Callable[[], object], until: threading.Event = leaving
    ) -> threading.Thread:
        def repeat() -> None:
            while not until.is_set():
                _try(duty)
                until.wait(seconds)

        return _start(performer, repeat)

    def take_work() -> None:
        assert site.settings.redis_url is not None
        _try(performer.examine)
        every(look, Lookout(site, performer).look)
        listen(site, site.settings.redis_url, performer, leaving)

    _start(performer, take_work)
    every(look, _reconciler.LeaseWatch(site).look)
    every(5 * look, _reconciler.ResourceWatch(site).look)
    every(5 * look, partial(_reconciler.clear_away, site, backend, performer.id))
    every(5 * look, partial(collection.collect_if_due, site))
    every(look, Courier(site, partial(_start, performer), leaving).look)
    every(_COLLECT_SECONDS, partial(webhooks.collect, site))
    every(_COLLECT_SECONDS, partial(_reconciler.collect_images, backend))
    every(_VERIFY_SECONDS, performer.verify, gone)
    every(_VERIFY_SECONDS / 2, performer.enforce, gone)
    return every(beat, performer.beat, gone)


def _drain(site: Site, performer: Performer, signals: list[int]) -> None:
    """Until the job in hand pauses, the time is up, or a signal says to stop at once."""
    performer.drain()
    deadline = time.monotonic() + site.settings.drain_seconds
    if signals == [signal.SIGTERM] and performer.has_job:
        log.info(
            "Draining, for up to %g s. A second signal stops at once.", site.settings.drain_seconds
        )
        _start(performer, performer.beat)
    while signals == [signal.SIGTERM] and performer.has_job and time.monotonic() < deadline:
        time.sleep(_TICK_SECONDS)


def _start(performer: Performer, duty: Callable[[], None]) -> threading.Thread:
    def run() -> None:
        with about(worker=performer.id):
            _try(duty)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread


def _try(duty: Callable[[], object]) -> None:
    try:
        duty()
    except Exception as error:
        log.warning("A routine duty failed, and will be tried again: %s", error)
