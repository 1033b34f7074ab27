"""A worker's word that it is well: a file whose time is when that word runs out.

So a container's health check needs no database, and none of the slow imports.
"""

import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from worldboard.errors import PlatformError

log = logging.getLogger("worldboard")


def keep(path: Path, lease_seconds: float, is_live: Callable[[], bool]) -> None:
    """In a thread, for as long as the process lasts. Raises OSError if it cannot be written."""
    _mark(path, 0)

    def beat() -> None:
        while True:
            try:
                if is_live():
                    _mark(path, time.time() + lease_seconds)
            except Exception as error:
                log.debug("The worker's health is unknown: %s", error)
            time.sleep(min(lease_seconds / 5, 3))

    threading.Thread(target=beat, daemon=True).start()


def check(path: Path) -> None:
    """Raises PlatformError."""
    until = path.stat().st_mtime if path.exists() else 0
    if until == 0:
        raise PlatformError("No worker has started here yet. Its log says what it waits for.")
    if until < time.time():
        raise PlatformError(
            f"The worker has not been live for {time.time() - until:.0f} s. It has stopped, or "
            "lost its database or its sandboxes. Its log says which."
        )


def _mark(path: Path, until: float) -> None:
    if not path.exists():
        path.touch()
    os.utime(path, (until, until))
