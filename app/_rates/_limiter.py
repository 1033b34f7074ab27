"""A site's rates, each known by its setting."""

import hashlib
from dataclasses import dataclass

from limits import RateLimitItem, RateLimitItemPerDay
from werkzeug.exceptions import TooManyRequests

from worldboard.app._rates._counters import Counters
from worldboard.store import Site
from worldboard.store._settings._rates import windows_of

_REMEMBERED = RateLimitItemPerDay(1, 30)


@dataclass(frozen=True)
class Rate:
    setting: str
    counts: str
    """In words, after "too many"."""


class Limiter:
    """`who` is any text that tells callers apart. A refusal is raised as TooManyRequests."""

    def __init__(self, site: Site, rates: tuple[Rate, ...]) -> None:
        self._counters = Counters(site.settings.redis_url, site.id)
        self._windows = {rate: windows_of(getattr(site.settings, rate.setting)) for rate in rates}

    def spend(self, rate: Rate, who: str) -> None:
        key = _key(rate.setting, who)
        for window in self._windows[rate]:
            if not self._counters.hit(window, *key):
                raise self._refusal(rate, window, key)

    def check(self, rate: Rate, who: str) -> None:
        """For a rate that counts only failures, before the attempt."""
        key = _key(rate.setting, who)
        for window in self._windows[rate]:
            if not self._counters.has_room(window, *key):
                raise self._refusal(rate, window, key)

    def count(self, rate: Rate, who: str) -> None:
        for window in self._windows[rate]:
            self._counters.hit(window, *_key(rate.setting, who))

    def forgive(self, rate: Rate, who: str) -> None:
        for window in self._windows[rate]:
            self._counters.clear(window, *_key(rate.setting, who))

    def remember(self, who: str) -> None:
        key = _key("known", who)
        self._counters.clear(_REMEMBERED, *key)
        self._counters.hit(_REMEMBERED, *key)

    def knows(self, who: str) -> bool:
        return not self._counters.has_room(_REMEMBERED, *_key("known", who))

    def _refusal(self, rate: Rate, window: RateLimitItem, key: tuple[str, str]) -> TooManyRequests:
        seconds, unit = self._counters.seconds_left(window, *key), window.GRANULARITY.name
        span = f"one {unit}" if window.multiples == 1 else f"{window.multiples} {unit}s"
        return TooManyRequests(
            f"Too many {rate.counts}: the limit is {window.amount:,} in {span}. Try again in "
            f"{seconds} s. The organiser sets it with WORLDBOARD_{rate.setting.upper()}.",
            retry_after=seconds,
        )


def _key(name: str, who: str) -> tuple[str, str]:
    # A typed name may be long, or be a password in the wrong field.
    return name, hashlib.sha256(who.encode(errors="replace")).hexdigest()[:32]
