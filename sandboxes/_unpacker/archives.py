"""Reads tar and zip, plain or compressed. Formats are told by content."""

import bz2
import gzip
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import zstandard

from worldboard._desktops import zip_name
from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker.storage import MIB, Blob, Budget, keep, new_file
from worldboard.sandboxes._unpacker.tree import (
    File,
    Folder,
    Link,
    Node,
    Parts,
    check_length,
    show,
    split,
)
from worldboard.sandboxes._unpacker.wire import MAX_PATH_BYTES

_MAX_COMPRESSIONS = 3
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)")
_ZIP_ENCRYPTED = 0x1
_ZIP_UNIX_SYSTEMS = (3, 19)
_DAMAGE = (
    EOFError,
    OSError,
    OverflowError,
    RecursionError,
    ValueError,
    lzma.LZMAError,
    struct.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstandard.ZstdError,
)


@dataclass(frozen=True)
class HardLink:
    target: Parts


Member = tuple[Parts, Node | HardLink]


def decompress(blob: Blob, budget: Budget) -> Blob:
    """Undo gzip, bzip2, xz and zstd. Anything else comes back as it is."""
    for undone in range(_MAX_COMPRESSIONS + 1):
        head = blob.read(16)
        if head.startswith(b"\x1f\x8b"):
            pieces = _opened_with(gzip.open, blob)
        elif _BZIP2.match(head):
            pieces = _opened_with(bz2.open, blob)
        elif head.startswith(b"\xfd7zXZ\0"):
            pieces = _opened_with(lzma.open, blob)
        elif _ZSTD.match(head):
            pieces = _zstd_pieces(blob)
        else:
            break
        if undone == _MAX_COMPRESSIONS:
            raise SubmissionError(
                f"A file is compressed more than the limit of {_MAX_COMPRESSIONS} times over. "
                "Compress it once."
            )
        with _damage_explained():
            blob = keep(budget.expand(pieces))
    return blob


def is_zip(blob: Blob) -> bool:
    return blob.read(4) in (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")


def is_tar(blob: Blob) -> bool:
    block = blob.read(tarfile.BLOCKSIZE)
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return block[257:262] == b"ustar"
    return True


def tar_members(blob: Blob, budget: Budget, *, rootfs: bool = False) -> list[Member]:
    """With `rootfs`, allow what image builders write: a leading `/`, and no end marker."""
    members: list[Member] = []
    if rootfs and not blob.size:
        return members
    sparse_files = new_file()
    with _damage_explained(), tarfile.open(fileobj=blob.open(), mode="r:") as archive:
        for count, info in enumerate(archive, 1):
            budget.check_count(count)
            parts = _inside(info.name, rootfs)
            if not parts:
                continue
            if info.isdir():
                members.append((parts, Folder()))
            elif info.issym():
                members.append((parts, _link(parts, info.linkname)))
            elif info.islnk():
                members.append((parts, HardLink(_inside(info.linkname, rootfs))))
            elif info.isreg():
                if info.issparse() and (sparse := archive.extractfile(info)):
                    content = keep(budget.expand(_pieces(sparse)), sparse_files)
                else:
                    content = blob.part(info.offset_data, info.size)
                modified = min(max(int(info.mtime), 0), 2**32 - 1)
                members.append((parts, File(content, bool(info.mode & 0o111), modified)))
            elif parts[-1].startswith(".wh."):
                members.append((parts, Folder()))
        # tarfile takes a cut or garbled header for the end of the archive.
        end = blob.read(tarfile.BLOCKSIZE, archive.offset)
        if any(end) or (len(end) < tarfile.BLOCKSIZE and not rootfs):
            raise EOFError("its list of files breaks off")
    return members


def zip_members(blob: Blob, budget: Budget) -> list[Member]:
    members: list[Member] = []
    contents = new_file()
    with _damage_explained():
        if not zipfile.is_zipfile(blob.open()):
            raise EOFError("the list of files at its end is missing")
        archive = zipfile.ZipFile(blob.open())
        budget.check_count(len(archive.infolist()))
        for info in archive.infolist():
            name = zip_name(info)
            parts = _inside(name, rootfs=False)
            if not parts:
                continue
            if name.endswith("/"):
                members.append((parts, Folder()))
                continue
            if info.flag_bits & _ZIP_ENCRYPTED:
                raise SubmissionError("The zip file has a password. Make it again without one.")
            content = keep(budget.expand(_pieces(archive.open(info))), contents)
            mode = info.external_attr >> 16
            if stat.S_ISLNK(mode):
                target = content.read(MAX_PATH_BYTES + 1).decode(errors="surrogateescape")
                members.append((parts, _link(parts, target)))
            else:
                # A zip made on Windows has no true modes, and any of its files may be a program.
                has_modes = mode and info.create_system in _ZIP_UNIX_SYSTEMS
                members.append((parts, File(content, not has_modes or bool(mode & 0o111))))
    return members


def extract(members: Iterable[Member], root: Folder) -> Folder:
    for parts, member in members:
        node = member
        if isinstance(node, HardLink):
            parent = root.find(node.target[:-1])
            found = None
            if node.target and isinstance(parent, Folder):
                found = parent.children.get(node.target[-1])
            if not isinstance(found, File | Link):
                raise SubmissionError(
                    f"{show(parts)} is a hard link to {show(node.target)}, which is not in the "
                    "archive. Put the file itself there."
                )
            node = found
        root.put(parts, node)
    return root


def _inside(name: str, rootfs: bool) -> Parts:
    parts = split(name)
    if ".." in parts or (parts and name.startswith("/") and not rootfs):
        raise SubmissionError(
            f"The path {show([name])} leaves the archive. Make the archive from inside the "
            "agent's folder, with relative paths."
        )
    check_length(parts)
    return parts


def _link(parts: Parts, target: str) -> Link:
    if not target or "\0" in target or len(target.encode(errors="replace")) > MAX_PATH_BYTES:
        raise SubmissionError(f"{show(parts)} is a link with no usable target. Remove it.")
    return Link(target)


def _opened_with(opener: Callable[[IO[bytes]], Any], blob: Blob) -> Iterator[bytes]:
    with opener(blob.open()) as reader:
        yield from _pieces(reader)


def _pieces(reader: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(reader.read, MIB), b"")


def _zstd_pieces(blob: Blob) -> Iterator[bytes]:
    # The library's stream reader is silent about a cut frame. Small bites bound each output.
    decompressor = zstandard.ZstdDecompressor(max_window_size=2**31)
    frame = decompressor.decompressobj()
    for data in iter(partial(blob.open().read, 4096), b""):
        while data:
            if frame.eof:
                frame = decompressor.decompressobj()
            yield frame.decompress(data)
            data = frame.unused_data if frame.eof else b""
    if not frame.eof:
        raise EOFError("the compressed data breaks off")


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise SubmissionError(
            f"The zip file uses a feature that cannot be read here ({error}). "
            "Make it again with the Deflate method, or as a .tar.gz."
        ) from None
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno is not None:
            raise  # The disk's fault. Decoders give no number.
        raise SubmissionError(
            f"The archive is truncated or damaged: {str(error)[:200] or 'it ends too soon'}. "
            "Make it again, check that it opens, and upload the whole file."
        ) from None
