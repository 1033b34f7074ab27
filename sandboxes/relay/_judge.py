"""The judge's end of the relay."""

import time
from collections.abc import Callable

from worldboard.errors import PlatformError
from worldboard.judge.wire import Kind, frame, take_frame
from worldboard.limits import Limits
from worldboard.sandboxes._backend import Backend, Image
from worldboard.sandboxes.relay._clock import POLL_SECONDS
from worldboard.sandboxes.relay._log import Log
from worldboard.tracks import get_track
from worldboard.tracks._registry import packages_of

_COMMAND = ("python", "-m", "worldboard.judge")
_LIMITS = Limits(memory_mib=2048, scratch_mib=64, reply_seconds=120)


def judge_image(backend: Backend, track_name: str) -> Image:
    return backend.judge_image(sorted(packages_of(get_track(track_name)) - {"worldboard"}))


class JudgeEnd:
    """Whatever goes wrong here is our fault, so every method raises PlatformError."""

    def __init__(self, backend: Backend, image: Image, checkpoint: Callable[[], None]) -> None:
        self._sandbox = backend.start(image, _LIMITS, _COMMAND)
        self._checkpoint = checkpoint
        self._stdout = bytearray()
        self._log = Log()

    def send(self, kind: Kind, payload: bytes) -> None:
        self._sandbox.write(frame(kind, payload))

    def receive(self) -> tuple[Kind, bytes]:
        deadline = time.monotonic() + _LIMITS.reply_seconds
        while (received := take_frame(self._stdout)) is None:
            self._checkpoint()
            if time.monotonic() > deadline:
                raise self._fault(f"was silent for {_LIMITS.reply_seconds:g} s")
            try:
                output = self._sandbox.read(POLL_SECONDS)
            except EOFError:
                exit = self._sandbox.inspect()
                raise self._fault(
                    "ran out of memory" if exit.out_of_memory else f"exited with code {exit.code}"
                ) from None
            if output and output.stream == "stdout":
                self._stdout += output.data
            elif output:
                self._log.write(output.data)
        return received

    def close(self) -> None:
        self._sandbox.close()

    def _fault(self, what: str) -> PlatformError:
        log = bytes(self._log).decode(errors="replace")[-4000:]
        return PlatformError(f"The judge {what}, which is no fault of the agent's.\n{log}".strip())
