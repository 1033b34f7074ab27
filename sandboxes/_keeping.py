"""How long unused things are kept, and the use of those in the cache folder.

A folder's time is that of its last use. Whoever uses one holds a shared lock on it, and the
collector needs it alone.
"""

import fcntl
import math
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from worldboard.sandboxes._settings import SandboxSettings
from worldboard.sandboxes._work_folder import remove_tree

_OF_UPLOADS = ("worldboard-agent:", "worldboard-step:", "worldboard-base:")
_CRAMPED_SECONDS = 600


@dataclass(frozen=True)
class Rule:
    settings: SandboxSettings
    chosen: Callable[[str], bool]
    present: frozenset[str]
    """The names of the images that this Worldboard would make first."""
    is_cramped: bool

    def seconds(self, name: str) -> float:
        """How long the thing of this name may lie unused."""
        if name in self.present or not name.startswith("worldboard-") or not self.chosen(name):
            return math.inf
        if not name.startswith(_OF_UPLOADS):
            return self.settings.keep_cache_hours * 3600
        seconds = self.settings.keep_agent_hours * 3600
        return min(seconds, _CRAMPED_SECONDS) if self.is_cramped else seconds


@contextmanager
def pinned(path: Path) -> Iterator[None]:
    """Raises FileNotFoundError if it has been collected."""
    with _opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        os.utime(path)
        try:
            yield
        finally:
            os.utime(descriptor)


def touch(path: Path) -> bool:
    """Whether it is there, and so is now kept for a while."""
    try:
        with pinned(path):
            return True
    except FileNotFoundError:
        return False


def remove_if_unused(path: Path, seconds: float) -> bool:
    # It loses its name at once, so that nobody finds a part of it. The new one is collected too.
    doomed = path.with_name(f"worldboard-step-{uuid.uuid4().hex}")
    try:
        if time.time() - path.stat().st_mtime < seconds:
            return False
        with _opened(path) as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if time.time() - os.fstat(descriptor).st_mtime < seconds:
                return False
            path.rename(doomed)
    except (FileNotFoundError, BlockingIOError):
        return False
    remove_tree(doomed)
    return True


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
