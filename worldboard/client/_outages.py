"""Which failures pass, and how long to wait before asking again."""

import math
import random
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from worldboard.errors import PlatformError, WorldboardError

_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 10


class ApiError(WorldboardError):
    """The service said no. The message is its own."""

    def __init__(self, status: int, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.retry_after = retry_after
        """The seconds after which it is worth asking again, if the service said."""


class Outage:
    """One run of failures, which is given up after `retries` pauses."""

    def __init__(self, notify: Callable[[str], None], retries: float = math.inf) -> None:
        self._notify = notify
        self._retries_left = retries
        self._began: float | None = None
        self._pause = _FIRST_PAUSE_SECONDS
        self._told = ""

    def pause_after(self, error: ApiError | PlatformError, patience: float) -> float:
        """The seconds to wait. Raises `error` if it will not pass, or has outlasted `patience`."""
        self._began = self._began or time.monotonic()
        asked = error.retry_after if isinstance(error, ApiError) else None
        # At random, so that those who lost the site together do not return together.
        pause = max(asked or 0, self._pause * random.uniform(0.5, 1))
        is_too_long = time.monotonic() + pause > self._began + patience
        if is_too_long or not self._retries_left or not _passes(error):
            raise error
        self._retries_left -= 1
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        if str(error) != self._told:
            self._told = str(error)
            self._notify(f"Trying again for up to {patience:g} s, after this: {error}")
        return pause


def pause_asked_by(response: httpx.Response) -> float | None:
    asked = _seconds_in(response.headers.get("Retry-After", ""))
    # Reading has no quota, so this is a proxy's rate limit, which often names no time.
    is_unnamed = asked is None and response.status_code == 429 and response.request.method == "GET"
    return 0 if is_unnamed else asked


def _seconds_in(retry_after: str) -> float | None:
    """The header gives a number of seconds, or a date."""
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    try:
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return None


def _passes(error: ApiError | PlatformError) -> bool:
    if isinstance(error, PlatformError):
        return True
    if error.status == 429:
        # Without the header, it is a quota that is used up.
        return error.retry_after is not None
    return error.status == 408 or (error.status >= 500 and error.status not in (501, 505))
