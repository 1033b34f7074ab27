"""Tells what a file is: a whole upload by its content, and a file among others by its name."""

import re
from enum import Enum, auto


class Kind(Enum):
    ARRAY = auto()
    IMAGE = auto()
    VIDEO = auto()
    ZIP = auto()
    TAR = auto()
    COMPRESSED = auto()
    PICKLE = auto()
    OTHER = auto()


MEDIA = (Kind.ARRAY, Kind.IMAGE, Kind.VIDEO)
CONTAINERS = (Kind.ZIP, Kind.TAR, Kind.COMPRESSED)
HEAD_BYTES = 512

_SUFFIXES = {
    suffix: kind
    for kind, suffixes in {
        Kind.ARRAY: "npy",
        Kind.IMAGE: "png jpg jpeg",
        Kind.VIDEO: "mp4 m4v mov mkv webm avi",
        Kind.ZIP: "npz zip",
        Kind.TAR: "tar",
        Kind.COMPRESSED: "gz tgz bz2 xz zst",
        Kind.PICKLE: "pkl pickle pt pth",
    }.items()
    for suffix in suffixes.split()
}
_SIGNATURES = {
    Kind.ARRAY: rb"\x93NUMPY",
    Kind.ZIP: rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    Kind.COMPRESSED: rb"\x1f\x8b|BZh[1-9]1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd",
    Kind.TAR: rb".{257}ustar[\0 ]",
    Kind.IMAGE: rb"\x89PNG|\xff\xd8\xff",
    Kind.VIDEO: rb"\0...(ftyp|moov|mdat|wide)|\x1a\x45\xdf\xa3|RIFF....AVI ",
    Kind.PICKLE: rb"\x80[\x02-\x05]",
}


def kind_of_content(head: bytes) -> Kind:
    found = (kind for kind, start in _SIGNATURES.items() if re.match(start, head, re.DOTALL))
    return next(found, Kind.OTHER)


def kind_of_name(name: str) -> Kind:
    _, dot, suffix = name.rpartition(".")
    return _SUFFIXES.get(suffix.lower(), Kind.OTHER) if dot else Kind.OTHER


def stem(name: str) -> str:
    """Without the suffixes that say its kind, as in `.npy.gz`."""
    while kind_of_name(name) is not Kind.OTHER:
        name = name.rpartition(".")[0]
    return name
