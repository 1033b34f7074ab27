"""Local files on their way into a store."""

import hashlib
import io
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from worldboard.errors import PlatformError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

ABANDONED_AFTER_SECONDS = 24 * 3600


@contextmanager
def disk_faults(folder: Path, trouble: str = "takes no blobs") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PlatformError(f"{folder} {trouble}: {error.strerror}.") from error


class _File(io.FileIO):
    """Below the buffer, since a seek or a read may also be what fills the disk."""

    def __init__(self, descriptor: int, folder: Path) -> None:
        super().__init__(descriptor, "r+")
        self._folder = folder

    def write(self, data: "ReadableBuffer", /) -> int:
        with disk_faults(self._folder):
            return super().write(data)


class StagedBlob(io.BufferedRandom):
    """A file on its way in, written once from start to end. Closing it discards it."""

    path: Path

    def __init__(self, folder: Path) -> None:
        with disk_faults(folder):
            descriptor, name = tempfile.mkstemp(dir=folder)
        super().__init__(_File(descriptor, folder))
        self.path = Path(name)
        self.size = 0
        self._hash = hashlib.sha256()

    def write(self, data: "ReadableBuffer", /) -> int:
        written = super().write(data)
        self._hash.update(data)
        self.size += written
        return written

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def close(self) -> None:
        # What a full disk refuses now was to be discarded anyway.
        with suppress(OSError):
            self.path.unlink()
        with suppress(OSError, PlatformError):
            super().close()


def check_staging(folder: Path) -> None:
    with StagedBlob(folder) as staged:
        staged.write(b"ready")
        staged.flush()


def discard_stale(folder: Path) -> None:
    with disk_faults(folder, "cannot be cleared"), os.scandir(folder) as files:
        for file in files:
            with suppress(FileNotFoundError):
                if file.is_file() and time.time() - file.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                    Path(file).unlink()
