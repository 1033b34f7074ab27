"""Bytes on the unpacker's disk, and the limits on how many an upload may become."""

import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from worldboard.errors import SubmissionError

MIB = 1024 * 1024
FREE_EXPANSION = 256 * MIB
MAX_EXPANSION_RATIO = 100


@dataclass(frozen=True)
class Blob:
    """A run of bytes in a nameless file, which is deleted along with the last blob in it."""

    file: IO[bytes]
    offset: int
    size: int

    def read(self, size: int, start: int = 0) -> bytes:
        size = max(0, min(size, self.size - start))
        return os.pread(self.file.fileno(), size, self.offset + start)

    def pieces(self) -> Iterator[bytes]:
        return (self.read(MIB, start) for start in range(0, self.size, MIB))

    def part(self, start: int, size: int) -> "Blob":
        if size < 0 or start + size > self.size:
            raise EOFError("it ends in the middle of a file")
        return Blob(self.file, self.offset + start, size)

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_BlobReader(self))


class _BlobReader(io.RawIOBase):
    def __init__(self, blob: Blob) -> None:
        self._blob = blob
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._blob.size)[whence]
        if position < 0:
            raise OSError("it points to a place before its start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        data = self._blob.read(len(buffer), self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def new_file() -> IO[bytes]:
    return tempfile.TemporaryFile()


def keep(pieces: Iterable[bytes], file: IO[bytes] | None = None) -> Blob:
    """Write to a new file, or to the end of `file`."""
    file = file or new_file()
    offset = file.tell()
    file.writelines(pieces)
    file.flush()
    return Blob(file, offset, file.tell() - offset)


class Budget:
    """Counts bytes as they come out of a decompressor, since archives lie about sizes."""

    def __init__(self, max_bytes: int, max_files: int, upload_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._max_files = max_files
        self._max_expansion = FREE_EXPANSION + MAX_EXPANSION_RATIO * upload_bytes
        self._expanded = 0

    def expand(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        size = 0
        for piece in pieces:
            size += len(piece)
            self._expanded += len(piece)
            # A compressed archive of compressed layers is expanded twice.
            self.check_size(max(size, self._expanded // 2))
            if self._expanded > self._max_expansion:
                raise SubmissionError(
                    f"The upload expands to more than {MAX_EXPANSION_RATIO} times its size, as a "
                    "decompression bomb does. Remove the padding, or upload it uncompressed."
                )
            yield piece

    def check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise SubmissionError(
                f"The submission unpacks to more than the limit of {self._max_bytes // MIB} MiB. "
                "Leave out what the agent does not need."
            )

    def check_count(self, files: int) -> None:
        if files > self._max_files:
            raise SubmissionError(
                f"The submission has more than the limit of {self._max_files} files. "
                "Leave out what the agent does not need."
            )
