"""Local copies of a remote store's blobs, shared by the processes of one machine."""

import hashlib
import os
import stat
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from worldboard.errors import InputError, PlatformError
from worldboard.store.blobs._staged import StagedBlob, discard_stale, disk_faults

_PROMISED_SECONDS = 600
# Counting no file as less bounds their number too.
_SMALLEST_BYTES = 64 << 10
_TRIMS_PER_FILLING = 16


def default_folder() -> Path:
    # /tmp is often memory, which an image of some GiB would fill.
    on_disk = "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)
    folder = Path("/var/tmp" if on_disk else tempfile.gettempdir(), f"worldboard-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    facts = folder.lstat()
    if facts.st_uid != os.geteuid() or facts.st_mode & 0o077 or not stat.S_ISDIR(facts.st_mode):
        raise InputError(
            f"{folder} is not this user's private folder, so it cannot hold hidden data. Remove "
            "it, or set WORLDBOARD_BLOB_CACHE_DIR."
        )
    return folder


class Cache:
    """The least recently used go first.

    A copy's time of change is its last use. One whose path was handed out is dated in the future,
    and stays until then, even if that overfills the cache.
    """

    def __init__(self, folder: Path, limit_bytes: int) -> None:
        self.staging, self._copies, self._locks = (
            folder / name for name in ("staging", "copies", "locks")
        )
        self._limit = limit_bytes
        self._added_since_trim = limit_bytes
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.make_folders()

    def make_folders(self) -> None:
        """Again at each use, as the host may clear its temporary files at any time."""
        for folder in (self.staging, self._copies, self._locks):
            if not folder.is_dir():
                with disk_faults(folder):
                    for each in (folder.parent.parent, folder.parent, folder):
                        each.mkdir(mode=0o700, exist_ok=True)

    def get(self, key: str, download: Callable[[], Iterable[bytes]]) -> bytes:
        copy = self._copies / key
        with suppress(OSError):
            data = copy.read_bytes()
            if hashlib.sha256(data).hexdigest() == key:
                if copy.stat().st_mtime < time.time() - 1:
                    os.utime(copy)
                return data
            copy.unlink()
        data = b"".join(download())
        # A full disk makes reading slower, and no worse.
        with suppress(OSError, PlatformError):
            if len(data) <= self._limit:
                self.make_folders()
                with StagedBlob(self.staging) as staged:
                    staged.write(data)
                    self._admit(staged, promised=False)
        return data

    def path(self, key: str, download: Callable[[], Iterable[bytes]]) -> Path:
        self.make_folders()
        copy = self._copies / key
        # Workers that want one image at one moment fetch it once.
        with disk_faults(self._copies), FileLock(self._locks / key[:2]):
            if not self._promise(copy):
                with StagedBlob(self.staging) as staged:
                    for chunk in download():
                        staged.write(chunk)
                    self._admit(staged, promised=True)
        return copy

    def tidy(self) -> None:
        self.make_folders()
        discard_stale(self.staging)
        with disk_faults(self._copies, "cannot be cleared"):
            self._trim()

    def _promise(self, copy: Path) -> bool:
        until = time.time() + _PROMISED_SECONDS
        with FileLock(self._locks / "trim"), suppress(FileNotFoundError):
            os.utime(copy, (until, until))
            return True
        return False

    def _admit(self, staged: StagedBlob, *, promised: bool) -> None:
        staged.flush()
        # `path` does not hash a copy again, so a power cut must not leave half of one.
        os.fsync(staged.fileno())
        copy = self._copies / staged.digest
        if promised:
            self._promise(staged.path)
            staged.path.replace(copy)
        else:
            with suppress(FileExistsError):
                copy.hardlink_to(staged.path)
        self._added_since_trim += max(staged.size, _SMALLEST_BYTES)
        if self._added_since_trim * _TRIMS_PER_FILLING >= self._limit:
            self._trim()

    def _trim(self) -> None:
        self._added_since_trim = 0
        with FileLock(self._locks / "trim"):
            copies = []
            for path in self._copies.iterdir():
                with suppress(FileNotFoundError):
                    facts = path.stat()
                    copies.append((facts.st_mtime, max(facts.st_size, _SMALLEST_BYTES), path))
            excess = sum(size for _, size, _ in copies) - self._limit
            for used, size, path in sorted(copies):
                if excess <= 0 or used > time.time():
                    break
                path.unlink(missing_ok=True)
                excess -= size
