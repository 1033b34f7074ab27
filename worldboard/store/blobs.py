"""Files kept under their SHA-256: uploads, benchmark data, evidence and logs."""

import hashlib
import io
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from worldboard.errors import InputError, PlatformError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_ABANDONED_AFTER_SECONDS = 24 * 3600


class StagedBlob(io.BufferedRandom):
    """A file on its way in, written once from start to end. Closing it discards it."""

    def __init__(self, folder: Path) -> None:
        descriptor, name = tempfile.mkstemp(dir=folder)
        super().__init__(io.FileIO(descriptor, "r+"))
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
        self.path.unlink(missing_ok=True)
        super().close()


class FolderBlobs:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._staging = root / "staging"
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._staging.mkdir(exist_ok=True)

    def stage(self) -> StagedBlob:
        return StagedBlob(self._staging)

    def keep(self, staged: StagedBlob) -> str:
        """Store what was staged, so that it outlasts a power cut, and give its key."""
        target = self._place(staged.digest)
        if not target.exists():
            staged.flush()
            os.fsync(staged.fileno())
            target.parent.mkdir(exist_ok=True)
            staged.path.replace(target)
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        return staged.digest

    def put(self, data: bytes) -> str:
        with self.stage() as staged:
            staged.write(data)
            return self.keep(staged)

    def path(self, key: str) -> Path:
        path = self._place(key)
        if not path.exists():
            raise PlatformError(
                f"Blob {key} is not in {self._root}. Every role needs the same WORLDBOARD_BLOB_URL."
            )
        return path

    def get(self, key: str) -> bytes:
        data = self.path(key).read_bytes()
        if hashlib.sha256(data).hexdigest() != key:
            raise PlatformError(f"Blob {key} in {self._root} is damaged. Restore it from a backup.")
        return data

    def check(self) -> None:
        """Raises PlatformError unless a blob can be written now."""
        try:
            with self.stage() as staged:
                staged.write(b"ready")
                staged.flush()
        except OSError as error:
            raise PlatformError(f"{self._root} takes no blobs: {error.strerror}.") from error

    def discard_abandoned(self) -> None:
        """Remove what a process that was killed left half written."""
        for path in self._staging.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    path.unlink()

    def _place(self, key: str) -> Path:
        return self._root / key[:2] / key


def open_blobs(address: str) -> FolderBlobs:
    if address.startswith("file://"):
        address = unquote(urlsplit(address).path)
    elif "://" in address:
        raise InputError(
            f"WORLDBOARD_BLOB_URL names {address.partition('://')[0]} storage, which is not "
            "supported. Give a folder that all roles share, as a path or as file:///PATH."
        )
    try:
        return FolderBlobs(Path(address).absolute())
    except OSError as error:
        raise InputError(
            f"{address} cannot hold blobs: {error.strerror}. Check --data or WORLDBOARD_BLOB_URL."
        ) from None
