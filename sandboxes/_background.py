"""Clearing up that nobody waits for until the end."""

import threading
from collections.abc import Callable


class Background:
    def __init__(self) -> None:
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()

    def start(self, work: Callable[[], object]) -> None:
        thread = threading.Thread(target=work, daemon=False)
        with self._lock:
            thread.start()
            self._threads = [each for each in self._threads if each.is_alive()] + [thread]

    def start_last(self, work: Callable[[], object]) -> None:
        """Once all that was started so far has ended."""
        earlier = self._threads

        def in_turn() -> None:
            for thread in earlier:
                thread.join()
            work()

        self.start(in_turn)

    def join(self) -> None:
        for thread in self._threads:
            thread.join()
