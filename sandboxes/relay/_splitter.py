"""The worker's end of the splitter, which decodes an upload of outputs in the judge's sandbox.

The splitter reads hostile files, so nothing that it says is believed without a check.
"""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NoReturn

from worldboard.errors import PlatformError, UploadError
from worldboard.judge.wire import BLOCK_BYTES, HEADER, NUMBER, Kind, frame, take_frame
from worldboard.limits import MIB, Limits
from worldboard.sandboxes._backend import Backend
from worldboard.sandboxes._intake import printable
from worldboard.sandboxes._unpacker.wire import WORKSPACE
from worldboard.sandboxes.relay._clock import POLL_SECONDS, Stopwatch
from worldboard.sandboxes.relay._judge import judge_image
from worldboard.sandboxes.relay._log import Log
from worldboard.tracks import Manifest

LARGEST_PIECE = 256 * MIB

_COMMAND = ("python", "-m", "worldboard.judge.splitter")
_LIMITS = Limits(memory_mib=2048, scratch_mib=16, reply_seconds=120)
_LONGEST_REASON = 2000
_WRITE_AGAIN = "Check that its files open, and write them again in a plainer format."


class Splitter:
    """For one upload. Its methods raise UploadError, or PlatformError if the fault is ours."""

    def __init__(
        self,
        backend: Backend,
        manifest: Manifest,
        positions: Sequence[int],
        upload: Path,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        self._checkpoint = checkpoint
        self._positions = positions
        self._settings = backend.settings
        self._stdout = bytearray()
        self._log = Log()
        self._is_ready = False
        image = judge_image(backend, manifest.track)
        with ExitStack() as stack:
            self._upload = stack.enter_context(upload.open("rb"))
            self._size = os.fstat(self._upload.fileno()).st_size
            sandbox = backend.start(image, _LIMITS, _COMMAND, disk=True)
            self._sandbox = stack.enter_context(closing(sandbox))
            self.close = stack.pop_all().close
        self._deadline = time.monotonic() + self._settings.build_seconds
        order = {
            "track": manifest.track,
            "rules": manifest.rules,
            "episodes": {at: manifest.episodes[at].model_dump(mode="json") for at in positions},
            "size": self._size,
            "disk": WORKSPACE,
            "most_bytes": self._settings.image_mib * MIB,
        }
        self._sandbox.write(frame(Kind.CASE, json.dumps(order).encode()))

    def recognises(self) -> bool:
        """Whether the upload is outputs, and no program. Call it first."""
        self._expect(Kind.READY)
        self._is_ready = True
        return self._expect(Kind.OUTPUTS, Kind.PROGRAM)[0] is Kind.OUTPUTS

    def pieces(self) -> Iterator[tuple[int, bytes]]:
        """Each position's piece, once."""
        missing, room = set(self._positions), self._settings.image_mib * MIB
        while (received := self._expect(Kind.PIECE, Kind.DONE))[0] is Kind.PIECE:
            position, piece = self._numbered(received[1])
            if position not in missing:
                self._distrust("a piece that was not asked for")
            if (room := room - len(piece)) < 0:
                raise UploadError(
                    f"The upload decodes to more than the limit of {self._settings.image_mib} "
                    "MiB. Send fewer samples, or leave out what is optional."
                )
            missing.remove(position)
            yield position, piece
        if missing:
            self._distrust(f"no piece for {len(missing)} episodes")

    def _expect(self, *kinds: Kind) -> tuple[Kind, bytes]:
        while True:
            kind, payload = self._receive()
            if kind in kinds:
                return kind, payload
            # Blocks that it asked for and never read would pile up here.
            if kind is Kind.READ and not self._sandbox.backlog:
                self._upload.seek(min(self._numbered(payload)[0] * BLOCK_BYTES, self._size))
                self._sandbox.write(frame(Kind.FILE, self._upload.read(BLOCK_BYTES)))
            elif kind is Kind.REFUSAL:
                raise UploadError(_text(payload[:_LONGEST_REASON]))
            elif kind is Kind.FAULT:
                raise PlatformError(f"The splitter failed.\n{_text(payload[-_LONGEST_REASON:])}")
            else:
                self._distrust("a frame out of turn")

    def _receive(self) -> tuple[Kind, bytes]:
        silence, stopwatch = 0.0, Stopwatch()
        while True:
            self._checkpoint()
            if time.monotonic() > self._deadline:
                self._fail(
                    f"took more than {self._settings.build_seconds:g} s",
                    "Send fewer samples, or a format that is quicker to read.",
                )
            if (received := self._take_frame()) is not None:
                return received
            if silence > _LIMITS.reply_seconds:
                self._fail(f"made no progress for {_LIMITS.reply_seconds:g} s", _WRITE_AGAIN)
            self._read()
            silence += stopwatch.lap()

    def _take_frame(self) -> tuple[Kind, bytes] | None:
        if len(self._stdout) < HEADER.size:
            return None
        kind, length = HEADER.unpack_from(self._stdout)
        if kind not in tuple(Kind):
            self._distrust("what is no frame")
        if length > NUMBER.size + LARGEST_PIECE:
            raise UploadError(
                f"The upload holds more than {LARGEST_PIECE // MIB} MiB for one episode. Send "
                "fewer samples, or leave out what is optional."
            )
        return take_frame(self._stdout)

    def _read(self) -> None:
        try:
            output = self._sandbox.read(POLL_SECONDS)
        except EOFError:
            self._explain_end()
        if output and output.stream == "stdout":
            self._stdout += output.data
        elif output:
            self._log.write(output.data)

    def _explain_end(self) -> NoReturn:
        ending = self._sandbox.inspect()
        if ending.out_of_memory:
            self._fail(
                f"needs more than {_LIMITS.memory_mib} MiB of memory",
                "Check the sizes that its files declare, and send fewer samples.",
            )
        last_words = _text(bytes(self._log)).strip().rpartition("\n")[2][:200]
        self._fail(f"crashed ({last_words or f'exit code {ending.code}'})", _WRITE_AGAIN)

    def _numbered(self, payload: bytes) -> tuple[int, bytes]:
        if len(payload) < NUMBER.size:
            self._distrust("a frame that is cut short")
        return NUMBER.unpack_from(payload)[0], payload[NUMBER.size :]

    def _fail(self, what: str, advice: str) -> NoReturn:
        if self._is_ready:
            raise UploadError(f"Decoding the upload {what}. {advice}")
        log = _text(bytes(self._log)[-_LONGEST_REASON:])
        raise PlatformError(f"Starting the splitter {what}.\n{log}".strip())

    def _distrust(self, what: str) -> NoReturn:
        self._fail(f"gave {what}", _WRITE_AGAIN)


def _text(said: bytes) -> str:
    return printable(said.decode(errors="replace"))
