"""Opens a site for a role that may have started before its database or blob store."""

import logging
import multiprocessing
import os
import re
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import TypeVar

from sqlalchemy.exc import DBAPIError

from worldboard.errors import PlatformError, WorldboardError
from worldboard.hosting._children import end_with_parent
from worldboard.store import Settings, Site
from worldboard.store.operating import inspection
from worldboard.store.operating.probing import in_background

_Opened = TypeVar("_Opened")

_ANSWER_SECONDS = 10
_REMINDER_SECONDS = 10
# libpq gives no code for a refused log-in, and the blob store's faults share one class.
_WAITING_WILL_NOT_HELP = re.compile(
    r"authentication failed|does not exist|no pg_hba\.conf entry|no password supplied"
    r"|invalid connection option|invalid \w+ value|invalid port number|permission denied for"
    r"|Check the keys and region"
)

log = logging.getLogger("worldboard")


def open_when_up(settings: Settings) -> Site:
    """Call from the main thread. Raises InputError at once, and PlatformError after the wait."""
    deadline = time.monotonic() + settings.startup_seconds
    with ExitStack() as stack:
        stack.enter_context(_ending_on_signals())
        # A file that fails is not starting up, so only servers are waited for.
        if inspection.database_file(settings) is None:
            _await("database", lambda: _reach_database(settings), deadline)
        if inspection.blob_folder(settings):
            return _open(settings)
        return _await("blob store", lambda: _open_with_blobs(settings), deadline)


@contextmanager
def prepared_meanwhile(settings: Settings) -> Iterator[None]:
    """Gives the site its shipped benchmarks while the body runs. Raises as `open_when_up` does.

    Another process does it, as one that has used S3 or the core's threads cannot fork.
    """
    # Not a pool, whose semaphores need a writable /dev/shm.
    fork = multiprocessing.get_context("fork")
    ours, theirs = fork.Pipe(duplex=False)
    with _ending_on_signals(), ours:
        with theirs:
            publisher = fork.Process(target=_publish_at_start, args=(settings, theirs), daemon=True)
            publisher.start()
        yield
        try:
            outcome: list[str] | Exception = ours.recv()
        except EOFError:
            raise PlatformError(
                "The process that publishes the shipped benchmarks died. Its last words, if any, "
                "are above. Check the memory limit."
            ) from None
        publisher.join()
        if isinstance(outcome, Exception):
            raise outcome
        if outcome:
            from worldboard.hosting.shipped import publish_in_background

            publish_in_background(settings, outcome)


def _publish_at_start(settings: Settings, parent: Connection) -> None:
    from worldboard.hosting.shipped import publish_at_start

    end_with_parent()
    try:
        with open_when_up(settings) as site:
            slow = publish_at_start(site)
    except (WorldboardError, OSError) as error:
        parent.send(error)
    else:
        parent.send(slow)


@contextmanager
def _ending_on_signals() -> Iterator[None]:
    # A container's first process ignores a signal for which it has no handler.
    # An exception from one is lost if it falls in a finaliser, and there is nothing to undo.
    with ExitStack() as stack:
        for number, code in ((signal.SIGTERM, 0), (signal.SIGINT, 130)):
            before = signal.signal(number, partial(_end, code))
            stack.callback(signal.signal, number, before)
        yield


def _end(code: int, *_: object) -> None:
    os._exit(code)


def _await(part: str, attempt: Callable[[], _Opened], deadline: float) -> _Opened:
    told_at: float | None = None
    while True:
        try:
            opened = attempt()
        except PlatformError as error:
            left = deadline - time.monotonic()
            if _WAITING_WILL_NOT_HELP.search(str(error)):
                raise
            if left <= 0:
                raise PlatformError(
                    f"The {part} did not come up in time. {error} If it is only slow to start, "
                    "raise WORLDBOARD_STARTUP_SECONDS."
                ) from None
            if told_at is None or time.monotonic() - told_at > _REMINDER_SECONDS:
                told_at = time.monotonic()
                log.warning("Waiting up to %.0f s for the %s. %s", left, part, error)
            time.sleep(min(0.5, left))
        else:
            if told_at is not None:
                log.info("The %s is up.", part)
            return opened


def _reach_database(settings: Settings) -> None:
    _promptly(lambda: inspection.reach(settings), "WORLDBOARD_DATABASE_URL")


def _open(settings: Settings) -> Site:
    try:
        return Site(settings)
    except DBAPIError as error:
        raise inspection.unusable(settings, error) from None


def _open_with_blobs(settings: Settings) -> Site:
    with ExitStack() as unless_it_works:
        site = unless_it_works.enter_context(_open(settings))
        try:
            _promptly(site.blobs.check, "WORLDBOARD_BLOB_URL")
        except PlatformError as error:
            if not _can_read_blobs(site):
                raise
            log.warning("The blob store can be read, so this role starts. But: %s", error)
        unless_it_works.pop_all()
    return site


def _can_read_blobs(site: Site) -> bool:
    """A store that is full must not keep the boards from being served."""
    with suppress(PlatformError):
        for key in inspection.manifest_keys(site.engine, 1):
            _promptly(lambda: site.blobs.get(key), "WORLDBOARD_BLOB_URL")  # noqa: B023
            return True
    return False


def _promptly(question: Callable[[], object], setting: str) -> None:
    try:
        in_background(question).result(_ANSWER_SECONDS)
    except TimeoutError:
        raise PlatformError(f"It gave no answer in {_ANSWER_SECONDS} s. Check {setting}.") from None
