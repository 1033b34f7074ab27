"""Folders that outlive a sandbox, and what else a sandbox can be fitted with."""

import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from worldboard.errors import SubmissionError
from worldboard.sandboxes._confinement import for_host
from worldboard.sandboxes._unpacker.wire import Entry

Contents = Sequence[tuple[Entry, bytes]]
"""What a new folder is to hold. Each entry's parent is a folder that came before it."""


class Folder(ABC):
    """Only the back end that made it can mount it."""

    @abstractmethod
    def check(self) -> None:
        """Raises PlatformError if the host has lost what it held."""

    @abstractmethod
    def close(self) -> None:
        """Discard it, unless it is shared. Close its sandboxes first. Never raises."""


@dataclass(frozen=True)
class HostFolder(Folder):
    """A shared folder in the cache."""

    path: Path

    def check(self) -> None:
        pass

    def close(self) -> None:
        pass


@dataclass(frozen=True)
class Mounted:
    folder: Folder
    at: str
    writable: bool = False


@dataclass(frozen=True)
class Fittings:
    """What a sandbox has beyond its image and its limits."""

    mounts: Sequence[Mounted] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    admit: Callable[[socket.socket], None] | None = None
    """Takes over each connection to the port on the sandbox's own loopback. It must not wait."""


BARE = Fittings()


def occupied(at: str) -> SubmissionError:
    return SubmissionError(
        f"The image has a file or a link at {at}, where this benchmark puts a folder. Move it."
    )


def most_files(mib: int) -> int:
    """Each file costs the kernel about 1 KiB, which a size does not count."""
    return 4096 + 64 * mib


def contents_of(files: Mapping[str, bytes]) -> Contents:
    """Raises ValueError if a name leads out."""
    now = int(time.time())
    folders = [(Entry(for_host(name), "folder", modified=now), b"") for name in _parents_of(files)]
    return folders + [
        (Entry(for_host(name), "file", len(content), modified=now), content)
        for name, content in files.items()
    ]


def _parents_of(names: Collection[str]) -> list[str]:
    """The folders that these files need, outermost first. Raises ValueError if one leads out."""
    paths = [PurePosixPath(name) for name in names]
    for path in paths:
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise ValueError(f"{str(path)!r} names no file inside a folder.")
    return sorted({str(parent) for path in paths for parent in path.parents} - {"."})
