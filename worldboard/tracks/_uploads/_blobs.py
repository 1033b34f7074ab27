"""Bytes that can be read at any place without being held, even when they are compressed."""

import errno
import io
import lzma
import zlib
from bisect import bisect_right
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Protocol

from worldboard.errors import SubmissionError
from worldboard.limits import MIB
from worldboard.tracks._uploads._refusals import damaged

GZIP, DEFLATE = 31, -15
"""zlib's names for the two wrappings."""

_BITE = 32 * 1024
_MOST_MARKS = 128
_LONGEST_INDEX = 64 * MIB


class Blob(Protocol):
    def read(self, offset: int, count: int) -> bytes:
        """Fewer than `count` only at the end."""


@dataclass(frozen=True)
class Opened:
    file: IO[bytes]

    def read(self, offset: int, count: int) -> bytes:
        self.file.seek(offset)
        return self.file.read(count)


@dataclass(frozen=True)
class OnDisk:
    """Opened for each read, as a folder may have more files than a process may keep open."""

    path: Path

    def read(self, offset: int, count: int) -> bytes:
        try:
            with self.path.open("rb") as file:
                return Opened(file).read(offset, count)
        except (FileNotFoundError, PermissionError) as error:
            raise SubmissionError(f"{self.path} cannot be opened: {error.strerror}.") from None


@dataclass(frozen=True)
class Slice:
    whole: Blob
    start: int
    size: int

    def read(self, offset: int, count: int) -> bytes:
        count = min(count, self.size - offset)
        return self.whole.read(self.start + offset, count) if count > 0 else b""


class Checked:
    """Checks a zip member's CRC, once all of it has been read in order."""

    def __init__(self, content: Blob, size: int, crc: int) -> None:
        self._content, self._size, self._expected = Slice(content, 0, size), size, crc
        self._seen = self._crc = 0

    def read(self, offset: int, count: int) -> bytes:
        data = self._content.read(offset, count)
        if offset <= self._seen < offset + len(data):
            self._crc = zlib.crc32(memoryview(data)[self._seen - offset :], self._crc)
            self._seen = offset + len(data)
            if self._seen == self._size and self._crc != self._expected:
                raise damaged("The archive", "a checksum is wrong")
        return data


@dataclass
class _Mark:
    """A place in a deflated stream, with all that it takes to go on from there."""

    inflater: Any
    taken: int = 0
    given: int = 0

    def copy(self) -> "_Mark":
        return replace(self, inflater=self.inflater.copy())


class Inflated:
    """Seeks in deflated bytes from marks left on the way, so it needs no scratch space."""

    def __init__(self, packed: Blob, wrapping: int) -> None:
        self._packed, self._wrapping = packed, wrapping
        self._at = _Mark(zlib.decompressobj(wrapping))
        self._marks = [self._at.copy()]
        self._spacing = MIB
        # Headers are read twice, and a step back should not cost a return to a mark.
        self._recent = b""

    def read(self, offset: int, count: int) -> bytes:
        mark = self._marks[bisect_right(self._marks, offset, key=lambda each: each.given) - 1]
        if offset < self._at.given - len(self._recent) or mark.given > self._at.given:
            self._at, self._recent = mark.copy(), b""
        pieces = []
        while count > 0:
            if offset < self._at.given:
                start = len(self._recent) - (self._at.given - offset)
                pieces.append(self._recent[start : start + count])
                offset, count = offset + len(pieces[-1]), count - len(pieces[-1])
            elif not self._advance():
                break
        return b"".join(pieces)

    def _advance(self) -> bool:
        at = self._at
        packed = self._packed.read(at.taken, _BITE)
        if at.inflater.eof:
            # bgzip and `cat` put one gzip stream after another.
            if self._wrapping != GZIP or not packed.startswith(b"\x1f\x8b"):
                return False
            at.inflater = zlib.decompressobj(GZIP)
        try:
            data = at.inflater.decompress(packed, 8 * _BITE)
        except zlib.error as error:
            raise damaged("The compressed data", error) from None
        if not (packed or data or at.inflater.eof):
            raise damaged("The compressed data", "")
        left = at.inflater.unused_data if at.inflater.eof else at.inflater.unconsumed_tail
        at.taken += len(packed) - len(left)
        at.given += len(data)
        self._recent = self._recent[-_BITE:] + data
        if at.given >= self._marks[-1].given + self._spacing:
            self._marks.append(at.copy())
            if len(self._marks) > _MOST_MARKS:
                self._marks, self._spacing = self._marks[::2], self._spacing * 2
        return True


class Spooled:
    """A stream that cannot seek, copied to a scratch file as far as it has been read."""

    def __init__(self, stream: Any, scratch: IO[bytes], damage: type[Exception]) -> None:
        self._stream, self._scratch, self._damage = stream, scratch, damage

    def read(self, offset: int, count: int) -> bytes:
        try:
            while self._scratch.seek(0, io.SEEK_END) < offset + count:
                if not (data := self._stream.read(MIB)):
                    break
                while data:
                    data = data[self._scratch.write(data) :]
        except (EOFError, OSError, lzma.LZMAError, self._damage) as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
                raise SubmissionError(
                    "There is no room to unpack this much bzip2, xz or zstd. Make a zip or a "
                    ".tar.gz, which are read in place."
                ) from None
            raise damaged("The compressed data", error) from None
        return Opened(self._scratch).read(offset, count)


class AsFile(io.BufferedIOBase):
    """For the readers of archives and tables. Only those that seek from the end need `size`."""

    def __init__(self, blob: Blob, size: int = 0, longest_read: int = 0) -> None:
        self._blob, self._size, self._offset = blob, size, 0
        self._longest_read = max(longest_read, _LONGEST_INDEX)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (0, self._offset, self._size)[whence]
        if target < 0:
            raise OSError("a place before the start")
        self._offset = target
        return target

    def read(self, size: int | None = -1) -> bytes:
        count = max(self._size - self._offset, 0) if size is None or size < 0 else size
        if count > self._longest_read:
            raise damaged("The archive", f"it declares a header of {count:,} bytes")
        data = self._blob.read(self._offset, count)
        self._offset += len(data)
        return data
