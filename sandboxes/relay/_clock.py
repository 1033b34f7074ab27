"""Time as it counts against what runs in a sandbox."""

import time

POLL_SECONDS = 0.25


class Stopwatch:
    """Take a lap at least every `POLL_SECONDS`."""

    def __init__(self) -> None:
        self._lapped_at = time.monotonic()

    def lap(self) -> float:
        before, self._lapped_at = self._lapped_at, time.monotonic()
        # A longer gap means that we were paused or starved, which is not the sandbox's time.
        return min(self._lapped_at - before, 2 * POLL_SECONDS)
