"""The part of a sandbox that is the same on both back ends: its streams."""

import re
import select
import time
from abc import abstractmethod
from collections.abc import Generator, Mapping
from contextlib import ExitStack

from worldboard.sandboxes._backend import Exit, Output, Sandbox

PIECE_BYTES = 256 * 1024
_TAIL_BYTES = 8192
_NO_MEMORY = re.compile(rb"^\S*MemoryError\b|std::bad_alloc|Cannot allocate memory", re.M)
_NO_PROCESSES = re.compile(
    rb"can't start new thread|[Cc]an(not|'t) fork|failed to spawn thread"
    rb"|(?is:(fork|spawn|thread|subprocess).{0,400}Resource temporarily unavailable)"
    # Python quotes no source line for `python -c`.
    rb"|^BlockingIOError: \[Errno 11\] Resource temporarily unavailable",
    re.M,
)


class PipedSandbox(Sandbox):
    def __init__(self) -> None:
        self._unsent = bytearray()
        self._log_tail = b""
        self._ended = False
        self._closes_input = False
        self.pins = ExitStack()
        """Keeps what it uses from being collected, until it is closed."""

    def write(self, data: bytes) -> None:
        self._unsent += data
        self._flush()

    def end_input(self) -> None:
        self._closes_input = True
        self._flush()

    @property
    def backlog(self) -> int:
        return len(self._unsent)

    def read(self, timeout: float) -> Output | None:
        deadline = time.monotonic() + timeout
        while True:
            self._flush()
            if output := self._receive():
                if output.stream == "stderr":
                    self._log_tail = (self._log_tail + output.data)[-_TAIL_BYTES:]
                return output
            if self._ended:
                raise EOFError
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                return None
            self.wait(remaining, {})

    def wait(self, timeout: float, others: Mapping[int, int]) -> set[int]:
        """Until `read` has work, or one of `others` has its poll events. Gives those ready."""
        poll = select.poll()
        for descriptor, events in {**self._events(bool(self._unsent)), **others}.items():
            poll.register(descriptor, events)
        return {descriptor for descriptor, _ in poll.poll(min(timeout, 3600) * 1000)}

    def _flush(self) -> None:
        try:
            while self._unsent and (sent := self._send(bytes(self._unsent[:PIECE_BYTES]))):
                del self._unsent[:sent]
            if self._closes_input and not self._unsent:
                self._closes_input = False
                self._close_input()
        except OSError:  # Nothing reads it any more, and `read` will say why.
            self._unsent.clear()

    def _exit(self, code: int | None, out_of_memory: bool, out_of_processes: bool) -> Exit:
        # A program that is refused memory or a process leaves no trace but its last words.
        last_words = self._log_tail if code != 0 else b""
        return Exit(
            code,
            out_of_memory or bool(_NO_MEMORY.search(last_words)),
            out_of_processes or bool(_NO_PROCESSES.search(last_words)),
        )

    @abstractmethod
    def _send(self, data: bytes) -> int:
        """Write what fits without waiting, and count it."""

    @abstractmethod
    def _close_input(self) -> None: ...

    @abstractmethod
    def _receive(self) -> Output | None:
        """Output that is ready now. Sets `_ended` when no more can come."""

    @abstractmethod
    def _events(self, writing: bool) -> dict[int, int]:
        """The descriptors to wait on, with their poll events."""

    @abstractmethod
    def written_bytes(self) -> int:
        """The disk that a build step's root takes."""

    @abstractmethod
    def export(self) -> Generator[bytes, None, None]:
        """The root that a build step left, as a tar."""
