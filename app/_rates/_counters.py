"""Counts of requests: in Redis for all web processes, or in this one's memory while it is away."""

import logging
import math
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from limits import RateLimitItem
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter
from redis import ConnectionPool, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

_Result = TypeVar("_Result")

_PATIENCE_SECONDS = 0.25
_AWAY_SECONDS = 2

log = logging.getLogger(__name__)


class Counters:
    def __init__(self, redis_url: str | None, site_id: str) -> None:
        self._own = FixedWindowRateLimiter(MemoryStorage())
        self._shared = _in_redis(redis_url, site_id) if redis_url else None
        self._away_until: float | None = None
        self._probing = threading.Lock()

    def hit(self, window: RateLimitItem, *key: str) -> bool:
        """Count one. False if that is one too many."""
        return self._using(lambda counts: counts.hit(window, *key))

    def has_room(self, window: RateLimitItem, *key: str) -> bool:
        return self._using(lambda counts: counts.test(window, *key))

    def clear(self, window: RateLimitItem, *key: str) -> None:
        self._using(lambda counts: counts.clear(window, *key))

    def seconds_left(self, window: RateLimitItem, *key: str) -> int:
        ends = self._using(lambda counts: counts.get_window_stats(window, *key)).reset_time
        return min(max(1, math.ceil(ends - time.time())), window.get_expiry())

    def _using(self, act: Callable[[FixedWindowRateLimiter], _Result]) -> _Result:
        away_until = self._away_until
        if self._shared is None:
            return act(self._own)
        if away_until is None:
            try:
                return act(self._shared)
            except RedisError as error:
                log.warning("Redis is away, so this process counts rates by itself: %s", error)
                self._away_until = time.monotonic() + _AWAY_SECONDS
        elif away_until < time.monotonic() and self._probing.acquire(blocking=False):
            # No request waits to learn whether it is back.
            threading.Thread(target=self._probe, args=(self._shared,), daemon=True).start()
        return act(self._own)

    def _probe(self, shared: FixedWindowRateLimiter) -> None:
        try:
            # A write, since a Redis that is full or read-only still answers a ping.
            shared.storage.incr("probe", _AWAY_SECONDS)
            self._away_until = None
        except RedisError:
            self._away_until = time.monotonic() + _AWAY_SECONDS
        finally:
            self._probing.release()


def _in_redis(url: str, site_id: str) -> FixedWindowRateLimiter:
    pool = ConnectionPool.from_url(
        url,
        socket_timeout=_PATIENCE_SECONDS,
        socket_connect_timeout=_PATIENCE_SECONDS,
        retry=Retry(NoBackoff(), 0),
    )
    prefix = f"worldboard-{site_id}-rates"
    return FixedWindowRateLimiter(RedisStorage("redis://", connection_pool=pool, key_prefix=prefix))
