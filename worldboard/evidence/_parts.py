"""Reads the parts of a bundle, which may lie about their sizes."""

import gzip
import io
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from worldboard._desktops import undo_repacking
from worldboard.errors import InputError
from worldboard.limits import MIB
from worldboard.tracks._folders import in_any_case, unwrapped

_LARGEST_PART = 512 * MIB


@contextmanager
def opened(path: Path, index: str) -> Iterator[zipfile.ZipFile]:
    """The bundle as it was written, though it has been zipped again, or left unpacked by Safari."""
    with tempfile.TemporaryFile() as repacked:
        folders = unwrapped(path) if path.is_dir() else ()
        folder = next((each for each in folders if in_any_case(each, index).is_file()), None)
        if folder:
            with zipfile.ZipFile(repacked, "w", strict_timestamps=False) as archive:
                for file in sorted(filter(Path.is_file, folder.rglob("*"))):
                    archive.write(file, file.relative_to(folder))
        with zipfile.ZipFile(repacked if folder else path) as bundle:
            undo_repacking(bundle, index)
            yield bundle


def read(bundle: zipfile.ZipFile, name: str) -> bytes:
    with bundle.open(name) as part:
        return _within_limit(part.read(_LARGEST_PART + 1))


def unpacked(packed: bytes) -> bytes:
    with gzip.open(io.BytesIO(packed)) as content:
        return _within_limit(content.read(_LARGEST_PART + 1))


def _within_limit(data: bytes) -> bytes:
    if len(data) > _LARGEST_PART:
        raise InputError(
            f"A part of the bundle unpacks to more than {_LARGEST_PART // MIB} MiB, which no "
            "episode does. Download it again from the submission's page."
        )
    return data
