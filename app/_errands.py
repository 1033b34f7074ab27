"""Work that an answer must not wait for, as its time would tell who has an account."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from worldboard.app import _auditing
from worldboard.errors import WorldboardError
from worldboard.store.identity import audit

# Its threads start with the first errand, so after gunicorn has forked.
_runners = ThreadPoolExecutor(2, thread_name_prefix="errand")

log = logging.getLogger(__name__)


def start(errand: Callable[[], None]) -> None:
    """What goes wrong goes to the log."""
    _runners.submit(_run, errand, _auditing.origin())


def _run(errand: Callable[[], None], origin: audit.Origin) -> None:
    try:
        with audit.coming_from(origin):
            errand()
    except WorldboardError as error:
        log.error("%s", error)
    except Exception:
        log.exception("Sending mail failed")
