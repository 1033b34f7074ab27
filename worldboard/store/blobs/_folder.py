"""Blobs in a folder."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from worldboard.store.blobs._blobs import CHUNK_BYTES, Blobs, Stored
from worldboard.store.blobs._staged import StagedBlob, check_staging, discard_stale, disk_faults

_UNREADABLE = "cannot be read"


def sync(path: Path) -> None:
    """Make a file's content, or a folder's names, outlast a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class FolderBlobs(Blobs):
    def __init__(self, root: Path) -> None:
        super().__init__(root / "staging")
        self.root = root
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._staging.mkdir(exist_ok=True)

    def __str__(self) -> str:
        return str(self.root)

    def path(self, key: str) -> Path:
        return self._find(key, self._existing)

    def check(self) -> None:
        check_staging(self._staging)

    def discard_abandoned(self) -> None:
        discard_stale(self._staging)

    def _existing(self, name: str) -> Path:
        self._size(name)
        return self.root / name

    def _size(self, name: str) -> int:
        with disk_faults(self.root, _UNREADABLE), suppress(FileNotFoundError):
            return (self.root / name).stat().st_size
        raise FileNotFoundError(name)

    def _store(self, staged: StagedBlob, name: str) -> None:
        target = self.root / name
        with disk_faults(self.root):
            # Failing that, it is missing or another user's, and is replaced.
            with suppress(FileNotFoundError, PermissionError):
                if self._holds(target, staged):
                    os.utime(target)
                    return
            os.fsync(staged.fileno())
            self._rename(staged.path, target)

    @staticmethod
    def _holds(target: Path, staged: StagedBlob) -> bool:
        """Damage is mended by storing the blob again."""
        with target.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == staged.digest

    def _rename(self, source: Path, target: Path) -> None:
        if not target.parent.exists():
            target.parent.mkdir(exist_ok=True)
            sync(self.root)
        source.replace(target)
        sync(target.parent)

    def _mark(self, name: str) -> None:
        # Empty, so that a full disk can still be collected.
        with disk_faults(self.root), self.stage() as staged:
            self._rename(staged.path, self.root / name)

    def _read(self, name: str) -> Iterator[bytes]:
        with disk_faults(self.root, _UNREADABLE), suppress(FileNotFoundError):
            return self._drain((self.root / name).open("rb"))
        raise FileNotFoundError(name)

    def _drain(self, file: BinaryIO) -> Iterator[bytes]:
        with disk_faults(self.root, _UNREADABLE), file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    def _list(self, folder: str) -> Iterator[Stored]:
        top = self.root / folder
        with disk_faults(self.root, _UNREADABLE):
            for path in top.glob("*" if folder else "[0-9a-f][0-9a-f]/*"):
                with suppress(FileNotFoundError):
                    facts = path.stat()
                    if path.is_file():
                        yield Stored(str(path.relative_to(top)), facts.st_size, facts.st_mtime)

    def _move(self, source: str, target: str) -> None:
        with disk_faults(self.root), suppress(FileNotFoundError):
            os.utime(self.root / source)
            return self._rename(self.root / source, self.root / target)
        raise FileNotFoundError(source)

    def _delete(self, name: str) -> None:
        with disk_faults(self.root, "cannot be cleared"):
            (self.root / name).unlink(missing_ok=True)
