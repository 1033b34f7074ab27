"""Lets one process at a time make a thing in the cache. It saves work, and guards nothing."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_POLL_SECONDS = 0.25
_PULSE_SECONDS = 1
SILENT_SECONDS = 30


@contextmanager
def in_turn(path: Path, checkpoint: Callable[[], None]) -> Iterator[None]:
    """A holder that is paused keeps its lock, so one that shows no pulse is not waited for."""
    lock, pulse = FileLock(path), path.with_name(f"{path.name}.pulse")
    last_pulse, heard_at = _time_of(pulse), time.monotonic()
    while not lock.is_locked and time.monotonic() - heard_at < SILENT_SECONDS:
        try:
            lock.acquire(_POLL_SECONDS)
        except Timeout:
            checkpoint()
            if (latest := _time_of(pulse)) != last_pulse:
                last_pulse, heard_at = latest, time.monotonic()
    done = threading.Event()

    def beat() -> None:
        while not done.wait(_PULSE_SECONDS):
            with suppress(OSError):
                pulse.touch()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        lock.release()


def _time_of(path: Path) -> float | None:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime
    return None
