"""The interface of a blob store, and all that does not depend on where the bytes are.

ab/ab12…      a blob
trash/ab12…   a blob that no row needed at the last collection. It can still be read
sites/NAME    a site that keeps blobs here
notes/NAME    when something last happened
checks/N      written to see that S3 takes writes
"""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from worldboard.errors import PlatformError
from worldboard.store.blobs._staged import StagedBlob

CHUNK_BYTES = 1 << 20

_KEY = re.compile(r"[0-9a-f]{64}")
_Found = TypeVar("_Found")


def is_key(text: object) -> bool:
    return isinstance(text, str) and _KEY.fullmatch(text) is not None


def place_of(key: str) -> str:
    return f"{key[:2]}/{key}"


class MissingBlob(PlatformError):
    """The store answers, and lacks the blob or holds other bytes under its key."""


class Stored(NamedTuple):
    name: str
    size: int
    written: float
    """In seconds since 1970, by the store's clock."""


class Blobs(ABC):
    """Threads may share one. Every failure of the store is a PlatformError."""

    def __init__(self, staging: Path) -> None:
        self._staging = staging
        self.before_first_write: Callable[[], object] | None = None
        """Called before each write, until it has once succeeded."""

    @abstractmethod
    def __str__(self) -> str:
        """Where it is, with no secret."""

    def stage(self) -> StagedBlob:
        return StagedBlob(self._staging)

    def keep(self, staged: StagedBlob) -> str:
        """Store what was staged, so that it outlasts a power cut, and give its key."""
        if first := self.before_first_write:
            first()
            self.before_first_write = None
        staged.flush()
        self._store(staged, place_of(staged.digest))
        return staged.digest

    def put(self, data: bytes) -> str:
        with self.stage() as staged:
            staged.write(data)
            return self.keep(staged)

    def get(self, key: str) -> bytes:
        return b"".join(self.chunks(key))

    def chunks(self, key: str) -> Iterator[bytes]:
        """From the store itself. Damage raises MissingBlob after the last chunk."""
        digest = hashlib.sha256()
        for chunk in self._find(key, self._read):
            digest.update(chunk)
            yield chunk
        if digest.hexdigest() != key:
            raise MissingBlob(f"Blob {key} in {self} is damaged. Restore it from a backup.")

    def size(self, key: str) -> int:
        return self._find(key, self._size)

    @abstractmethod
    def path(self, key: str) -> Path:
        """A local file, not to be changed. Open it within ten minutes, or ask again."""

    @abstractmethod
    def check(self) -> None:
        """Raises PlatformError unless a blob can be written now."""

    @abstractmethod
    def discard_abandoned(self) -> None:
        """Remove what a process that was killed left half written."""

    def kept(self) -> Iterator[Stored]:
        """Each is named by its key. Whatever else is in the folder or bucket is passed over."""
        for found in self._list(""):
            key = found.name[3:]
            if is_key(key) and found.name == place_of(key):
                yield found._replace(name=key)

    def trashed(self) -> list[Stored]:
        """`written` is when it was moved there."""
        return [found for found in self._list("trash") if is_key(found.name)]

    def move_to_trash(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._move(place_of(key), f"trash/{key}")

    def take_from_trash(self, key: str) -> None:
        with suppress(FileNotFoundError):
            # Stored again since, and perhaps to mend damage.
            if self._size(place_of(key)) == self._size(f"trash/{key}"):
                self.delete_from_trash(key)
                return
        with suppress(FileNotFoundError):
            self._move(f"trash/{key}", place_of(key))

    def delete_from_trash(self, key: str) -> None:
        self._delete(f"trash/{key}")

    def sites(self) -> set[str]:
        return {found.name for found in self._list("sites")}

    def add_site(self, name: str) -> None:
        self._mark(f"sites/{name}")

    def remove_site(self, name: str) -> None:
        self._delete(f"sites/{name}")

    def note(self, event: str) -> None:
        self._mark(f"notes/{event}")

    def noted(self, event: str) -> float | None:
        """When `note` was last called, by the store's clock."""
        return next((each.written for each in self._list("notes") if each.name == event), None)

    def _find(self, key: str, use: Callable[[str], _Found]) -> _Found:
        # The first place again, as the blob may have left the trash between two looks.
        for name in (place_of(key), f"trash/{key}", place_of(key)) if is_key(key) else ():
            with suppress(FileNotFoundError):
                return use(name)
        raise self._missing(key)

    def _missing(self, key: str) -> MissingBlob:
        return MissingBlob(
            f"Blob {key} is not in {self}. Every role needs the same WORLDBOARD_BLOB_URL."
        )

    @abstractmethod
    def _store(self, staged: StagedBlob, name: str) -> None: ...

    @abstractmethod
    def _mark(self, name: str) -> None:
        """Write a file whose content does not matter."""

    @abstractmethod
    def _read(self, name: str) -> Iterable[bytes]:
        """Raises FileNotFoundError at once."""

    @abstractmethod
    def _size(self, name: str) -> int:
        """Raises FileNotFoundError."""

    @abstractmethod
    def _list(self, folder: str) -> Iterator[Stored]:
        """At least two levels deep, and named from that folder."""

    @abstractmethod
    def _move(self, source: str, target: str) -> None:
        """The target counts as written now. Raises FileNotFoundError."""

    @abstractmethod
    def _delete(self, name: str) -> None: ...
