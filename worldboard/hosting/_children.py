"""Child processes that are started again if they die, and never outlive their parent."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

log = logging.getLogger("worldboard")

# -P keeps the user's own folder, and any `redis` or `app` in it, off the children's path.
WORLDBOARD = (sys.executable, "-P", "-m", "worldboard")

_PR_SET_PDEATHSIG = 1
_STEADY_SECONDS = 30
_LONGEST_PAUSE_SECONDS = 30
_libc = ctypes.CDLL(None)


class Child:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        *,
        environment: Mapping[str, str] | None = None,
        descriptors: Sequence[int] = (),
        niceness: int = 0,
        once: bool = False,
    ) -> None:
        self.name = name
        self._command = command
        self._environment = {**os.environ, **(environment or {})}
        self._descriptors = descriptors
        self._niceness = niceness
        self._once = once
        self._is_over = False
        self._pause = 0.0
        self._restart_at: float | None = None
        self._start()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def keep_alive(self) -> None:
        """Call often. One that keeps dying is started ever more rarely, and one `once` never."""
        if self._is_over or self.running:
            return
        if self._once:
            self._is_over = True
            if code := self._process.returncode:
                log.warning("%s ended with code %d, and waits for the next start.", self.name, code)
        elif self._restart_at is None:
            steady = time.monotonic() - self._started_at > _STEADY_SECONDS
            self._pause = 0.5 if steady else min(2 * self._pause + 0.5, _LONGEST_PAUSE_SECONDS)
            self._restart_at = time.monotonic() + self._pause
            log.warning(
                "%s ended with code %d, and will start again.", self.name, self._process.returncode
            )
        elif time.monotonic() >= self._restart_at:
            self._restart_at = None
            self._start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def wait_or_kill(self, deadline: float) -> None:
        try:
            self._process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def _start(self) -> None:
        self._started_at = time.monotonic()
        self._process = subprocess.Popen(
            self._command,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=2,
            pass_fds=self._descriptors,
            # Ctrl-C then reaches the parent alone, which stops its children in order.
            start_new_session=True,
            preexec_fn=self._settle_in,
        )

    def _settle_in(self) -> None:
        end_with_parent()
        os.nice(self._niceness)


def end_with_parent() -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def stop_all(children: Sequence[Child], patience: float = 8) -> None:
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + patience
    for child in children:
        child.wait_or_kill(deadline)
