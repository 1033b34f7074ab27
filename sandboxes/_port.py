"""The one port that a sandbox may be granted, on its own loopback."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

ADDRESS = ("127.0.0.1", 11480)
MOST_CONNECTIONS = 64


class Connections:
    """Serves each on a thread of its own. One too many is closed at once."""

    def __init__(self, serve: Callable[[socket.socket], None]) -> None:
        self._serve = serve
        self._lock = threading.Lock()
        self._threads: dict[socket.socket, threading.Thread] = {}

    def admit(self, connection: socket.socket) -> None:
        with self._lock:
            if len(self._threads) >= MOST_CONNECTIONS:
                connection.close()
                return
            thread = threading.Thread(target=self._attend, args=[connection], daemon=True)
            thread.start()
            self._threads[connection] = thread

    def hang_up(self) -> None:
        with self._lock:
            for connection in self._threads:
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def await_all(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        with self._lock:
            threads = list(self._threads.values())
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))

    def _attend(self, connection: socket.socket) -> None:
        try:
            self._serve(connection)
        finally:
            with self._lock:
                del self._threads[connection]
                connection.close()
