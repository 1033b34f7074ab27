"""Reads the parts of a bundle, which may lie about their sizes."""

import gzip
import io
import re
import zipfile

from worldboard.errors import InputError
from worldboard.limits import MIB

_LARGEST_PART = 512 * MIB
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX/|\._[^/]*$|\.DS_Store$|Thumbs\.db$|desktop\.ini$)")


def undo_repacking(bundle: zipfile.ZipFile, index: str) -> None:
    """Names the parts as before someone zipped them again, in a folder or with a system's files."""
    for part in bundle.filelist:
        part.filename = part.filename.replace("\\", "/")
    parts = [it for it in bundle.filelist if not (it.is_dir() or _LITTER.search(it.filename))]
    indexes = (it.filename for it in parts if it.filename.rpartition("/")[2] == index)
    folder = min(indexes, key=len, default=index).removesuffix(index)
    for part in parts:
        part.filename = part.filename.removeprefix(folder)
    bundle.filelist, bundle.NameToInfo = parts, {part.filename: part for part in parts}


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
