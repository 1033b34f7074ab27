"""Caps the share of a process's time that goes to following submissions in progress."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SHARE = 0.1
_BURST_SECONDS = 2.0


class Effort:
    """Threads may share one: a lost update only makes it a little more generous."""

    def __init__(self) -> None:
        self._paid_off_at = 0.0

    @property
    def is_spent(self) -> bool:
        return (self._paid_off_at - time.monotonic()) * _SHARE > _BURST_SECONDS

    @contextmanager
    def spending(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        ended = time.monotonic()
        owed = max(self._paid_off_at, ended) + (ended - began) / _SHARE
        # A long debt would outlast the crowd that ran it up.
        self._paid_off_at = min(owed, ended + (_BURST_SECONDS + 1) / _SHARE)
