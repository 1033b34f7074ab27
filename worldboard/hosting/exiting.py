"""Ends a process whose work is over, whatever threads that work left behind."""

import atexit
import faulthandler
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def prompt_exit(seconds: float = 10) -> Iterator[None]:
    """For the last thing that a process does. If still there `seconds` later, it exits with 1."""
    # Python's last clearing-up can take long, or hang, beside daemon threads, so success skips it.
    # Exit handlers that the work registers run before this one.
    succeeded = threading.Event()
    atexit.register(lambda: os._exit(0) if succeeded.is_set() else None)
    try:
        yield
        succeeded.set()
    finally:
        # Python waits for other threads before any exit handler, and a stuck job may have left one.
        faulthandler.dump_traceback_later(seconds, exit=True, file=2)
