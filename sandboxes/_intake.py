"""The worker's end of the conversation with the unpacker.

The unpacker reads hostile files, so nothing that it says is believed without a check.
"""

import io
import json
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from pydantic import TypeAdapter

from worldboard.errors import PlatformError, SubmissionError, UploadError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes._backend import Image
from worldboard.sandboxes._bases import Bases
from worldboard.sandboxes._confinement import Access
from worldboard.sandboxes._listing import Listing
from worldboard.sandboxes._piped import PipedSandbox
from worldboard.sandboxes._rootfs import Files, in_large_pieces, read_pieces
from worldboard.sandboxes._unpacker import wire
from worldboard.sandboxes._unpacker.wire import Entry

if TYPE_CHECKING:
    from worldboard.sandboxes._images import ImageBackend

_T = TypeVar("_T")
_Stream = Generator[bytes, None, None]
_UNPACKER_LIMITS = Limits(memory_mib=2048, processes=16, scratch_mib=1)
_REQUEST: TypeAdapter[wire.Request] = TypeAdapter(wire.Request)
_ENTRY = TypeAdapter(Entry)
_LOG_BYTES = 2000
_BUILD_IT_YOURSELF = "build the image yourself and upload the archive from `docker save`"


class Intake:
    """Makes one upload into an image."""

    def __init__(
        self,
        backend: "ImageBackend",
        upload: Path,
        bases: Bases,
        limits: Limits,
        checkpoint: Callable[[], None],
    ) -> None:
        self._checkpoint = checkpoint
        self._backend = backend
        self._bases = bases
        self._settings = backend.settings
        self._limits = limits
        self._max_bytes = self._settings.image_mib * MIB
        self._answers = _stream(read_pieces(upload))
        command = ["python", "-m", "worldboard.sandboxes._unpacker"]
        command += [str(self._max_bytes), str(self._settings.image_files)]
        image = backend.unpacker_image(checkpoint)
        self._deadline = time.monotonic() + self._settings.build_seconds
        self._unpacker = backend.launch(image, _UNPACKER_LIMITS, command, Access.WORKSPACE)
        self._requests = io.BufferedReader(_Stdout(self._unpacker, self), MIB)

    def close(self) -> None:
        self._unpacker.close()
        self._answers.close()

    def make_image(self) -> Image:
        refusal: type[SubmissionError] = UploadError
        while True:
            request = self._parse(_REQUEST, self._line())
            match request:
                case wire.Read():
                    self._answer()
                case wire.Base():
                    self._answers = self._base(request)
                case wire.Step():
                    refusal = SubmissionError
                    self._step(request)
                case wire.Refusal(reason):
                    raise refusal(printable(reason[:_LOG_BYTES]))
                case wire.Result(launch, on_runtime):
                    name = self._bases.record()
                    if image := self._backend.find(name):  # Only the record had been lost.
                        return image
                    base = self._backend.runtime_image(self._checkpoint) if on_runtime else None
                    return self._backend.store(name, self._files(on_runtime), launch, base)

    def seconds_left(self) -> float:
        self._checkpoint()
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise SubmissionError(
                f"Unpacking and building took more than {self._settings.build_seconds:g} seconds. "
                f"Make the submission smaller, or {_BUILD_IT_YOURSELF}."
            )
        return left

    def _check_time(self) -> None:
        self.seconds_left()

    def _answer(self) -> bytes:
        piece = next(self._answers, b"")
        self._unpacker.write(wire.LENGTH.pack(len(piece)) + piece)
        return piece

    def _base(self, request: wire.Base) -> _Stream:
        try:
            image, config = self._bases.find(request.reference, self._check_time)
        except LookupError as error:
            raise SubmissionError(
                printable(
                    f"{request.place[:200]}: the image {request.reference[:200]!r} cannot be used: "
                    f"{error}. Use FROM {wire.RUNTIME}, which has Python and numpy, "
                    f"or {_BUILD_IT_YOURSELF}. An image that is only on the site's Docker engine "
                    "can be used once the organiser names it in WORLDBOARD_HOST_BASES."
                )
            ) from None
        yield from _stream([json.dumps(config).encode()])
        yield from _stream(self._within_limit(self._backend.export(image), request.place))

    def _step(self, step: wire.Step) -> None:
        place = printable(step.place[:200])
        files = self._files(on_runtime=False)
        with self._backend.build_step(files, step.launch, self._limits) as sandbox:
            log = self._watch(sandbox, place)
            ending = sandbox.inspect()
            if ending.code != 0:
                cause = f"failed with exit code {ending.code}"
                if ending.presumed:
                    cause = (
                        f"was killed (exit code {ending.code}), most likely for using more than "
                        f"{self._limits.memory_mib} MiB of memory"
                    )
                elif ending.out_of_memory:
                    cause = f"used more than {self._limits.memory_mib} MiB of memory"
                elif ending.out_of_processes:
                    cause = f"started more than {self._limits.processes} processes"
                raise SubmissionError(
                    f"{place} {cause}. A build has an episode's limits, no network and no "
                    f"privileges. If it needs more, {_BUILD_IT_YOURSELF}.\n{log}".strip()
                )
            self._answers = _stream(self._within_limit(sandbox.export(), place))
            while True:
                if self._parse(_REQUEST, self._line()) != wire.Read():
                    _distrust("a request in the middle of a stream")
                if not self._answer():
                    return

    def _watch(self, sandbox: PipedSandbox, place: str) -> str:
        """Wait for a build step to end, and return the end of its output."""
        log, printed, next_measure = b"", 0, time.monotonic() + 1
        while True:
            try:
                output = sandbox.read(min(self.seconds_left(), 1))
            except EOFError:
                return printable(log.decode(errors="replace"))
            if output:
                log, printed = (log + output.data)[-_LOG_BYTES:], printed + len(output.data)
            if printed > self._limits.output_mib * MIB:
                raise SubmissionError(
                    f"{place} printed more than {self._limits.output_mib} MiB. Make it quieter."
                )
            if time.monotonic() > next_measure:
                self._check_size(sandbox.written_bytes(), place)
                next_measure = time.monotonic() + 1

    def _within_limit(self, pieces: _Stream, place: str) -> Iterator[bytes]:
        size = 0
        with closing(pieces):  # Else a refusal's traceback keeps its container and connection.
            for piece in pieces:
                size += len(piece)
                self._check_size(size, place)
                yield piece

    def _check_size(self, size: int, place: str) -> None:
        if size > self._max_bytes:
            raise SubmissionError(
                f"{printable(place[:200])} makes the image larger than the limit of "
                f"{self._settings.image_mib} MiB. Leave out what the agent does not need."
            )

    def _files(self, on_runtime: bool) -> Files:
        listing = Listing(self._max_bytes, self._settings.image_files, on_runtime)
        while (line := self._line()) != b"\n":
            entry = listing.admit(self._parse(_ENTRY, line))
            yield entry, self._content(entry.size)

    def _content(self, size: int) -> Iterator[bytes]:
        for start in range(0, size, MIB):
            yield self._requests.read(min(MIB, size - start))

    def _line(self) -> bytes:
        return self._requests.readline(wire.MAX_LINE_BYTES)

    @staticmethod
    def _parse(shape: TypeAdapter[_T], line: bytes) -> _T:
        try:
            return shape.validate_python(json.loads(line))
        except (ValueError, RecursionError):
            _distrust("a malformed line")


class _Stdout(io.RawIOBase):
    """The unpacker's stdout as a file. It never ends: the unpacker's end is an error."""

    def __init__(self, unpacker: PipedSandbox, intake: Intake) -> None:
        self._unpacker = unpacker
        self._intake = intake
        self._ready = b""
        self._log = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._ready:
            try:
                output = self._unpacker.read(min(self._intake.seconds_left(), 1))
            except EOFError:
                self._explain_end()
            if output and output.stream == "stdout":
                self._ready = output.data
            elif output:
                self._log = (self._log + output.data)[-_LOG_BYTES:]
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size

    def _explain_end(self) -> NoReturn:
        ending = self._unpacker.inspect()
        if ending.out_of_memory:
            raise SubmissionError(
                f"Unpacking the upload needs more than {_UNPACKER_LIMITS.memory_mib} MiB of "
                "memory. Make it again as a plain zip or tar, with fewer files."
            )
        raise PlatformError(
            f"The unpacker ended with exit code {ending.code}: {self._log.decode(errors='replace')}"
        )


def _stream(pieces: Iterable[bytes]) -> _Stream:
    yield from in_large_pieces(pieces)
    yield b""


def printable(text: str) -> str:
    """Text that a database and a terminal can both take."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def _distrust(what: str) -> NoReturn:
    raise PlatformError(f"The unpacker sent {what}.")
