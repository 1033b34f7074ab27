"""Reads the parts of a bundle, which may lie about their sizes."""

import gzip
import io
import zipfile

from worldboard.errors import InputError
from worldboard.limits import MIB

_LARGEST_PART = 512 * MIB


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
