"""Keeps the requests that one process sends with one key within an upstream's rate limits."""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from worldboard.gateway._config import Upstream
from worldboard.gateway._faults import Abandoned
from worldboard.gateway._keys import Key

_POLL_SECONDS = 0.25


class Pacer:
    """Spaces requests evenly, as providers enforce a minute's limit over shorter spans too."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._under_way = 0
        self._next_at = 0.0
        self._paused_until = 0.0

    @property
    def pause_left(self) -> float:
        return max(0.0, self._paused_until - time.monotonic())

    def pause(self, seconds: float) -> None:
        """The upstream has asked for it."""
        with self._changed:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def count_tokens(self, upstream: Upstream, sharers: int, tokens: int) -> None:
        with self._changed:
            self._next_at += tokens * 60 * sharers / upstream.tokens_per_minute

    @contextmanager
    def turn(
        self, upstream: Upstream, sharers: int, tokens: int, ended: threading.Event
    ) -> Iterator[None]:
        """`sharers` processes divide the limits among them. Raises Abandoned."""
        with self._changed:
            while True:
                if ended.is_set():
                    raise Abandoned
                wait = max(self._next_at, self._paused_until) - time.monotonic()
                if wait <= 0 and self._under_way < max(1, upstream.concurrency // sharers):
                    break
                self._changed.wait(wait if 0 < wait < _POLL_SECONDS else _POLL_SECONDS)
            minutes = max(1 / upstream.requests_per_minute, tokens / upstream.tokens_per_minute)
            self._next_at = time.monotonic() + 60 * minutes * sharers
            self._under_way += 1
        try:
            yield
        finally:
            with self._changed:
                self._under_way -= 1
                self._changed.notify_all()


_PACERS: dict[tuple[str, bytes], Pacer] = {}


def pacer_of(upstream: Upstream, key: Key | None) -> Pacer:
    owner = hashlib.sha256(key.text.encode()).digest() if key else b""
    return _PACERS.setdefault((upstream.url, owner), Pacer())
