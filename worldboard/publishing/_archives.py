"""Unpacks an organiser's zip or tar: plain files only, inside one folder, up to a size."""

import errno
import lzma
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from worldboard._desktops import is_clutter, zip_name
from worldboard.errors import DatasetError
from worldboard.limits import MIB
from worldboard.schemas.names import is_control

MOST_FILES = 100_000

_FREE_EXPANSION = 256 * MIB
_MOST_EXPANSION = 100
_DEEPEST = 100
_LONGEST_HEADER = MIB
_ZIP_ENCRYPTED = 0x1
_PACKED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0")
_DAMAGE = (
    *(EOFError, NotImplementedError, OSError, RecursionError, ValueError),
    *(lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error),
)
_FROM_THE_ROOT = re.compile(r"/|~/|[A-Za-z]:/")
_BAD_NAME = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG)

_Members = Iterator[tuple[str, IO[bytes] | None]]
"""Names, with None for the content of a folder."""


def is_archive(path: Path) -> bool:
    return path.is_file() and _members(path) is not None


def unpack(upload: Path, target: Path, most_bytes: int, checkpoint: Callable[[], None]) -> None:
    """`target` becomes a folder, or a copy of an upload that is no archive. Raises DatasetError."""
    if (members := _members(upload)) is None:
        shutil.copyfile(upload, target)
        return
    target.mkdir()
    room = min(most_bytes, _FREE_EXPANSION + _MOST_EXPANSION * upload.stat().st_size)
    try:
        _write(members, target, room, checkpoint)
    except _DAMAGE as error:
        # Decoders give no number, but for a seek to before the file's start.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise DatasetError(
            "The archive is damaged, cut short, or packed in a way that cannot be read here. "
            "Make it again as a zip or a .tar.gz, check that it opens, and upload the whole file."
        ) from None


def parts_of(name: str) -> list[str]:
    """Of a path inside an archive. Raises DatasetError."""
    # Windows PowerShell writes backslashes.
    path = name.replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or (parts and _FROM_THE_ROOT.match(path)):
        raise DatasetError(
            f"The path {name[:120]!r} leaves the archive. Use paths relative to its top."
        )
    if len(parts) > _DEEPEST:
        raise DatasetError(
            f"{name[:120]!r} cannot be a path: it is past the limit of {_DEEPEST} folders deep. "
            "Move it up."
        )
    if any(map(is_control, path)) and not any(map(is_clutter, parts)):
        raise DatasetError(f"{name[:120]!r} cannot be a path. Give it a plain, short name.")
    return parts


def _members(upload: Path) -> _Members | None:
    with upload.open("rb") as file:
        head = file.read(tarfile.BLOCKSIZE)
    if head.startswith(b"PK"):
        return _zip_members(upload)
    return _tar_members(upload) if head.startswith(_PACKED) or head[257:262] == b"ustar" else None


def _write(members: _Members, target: Path, room: int, checkpoint: Callable[[], None]) -> None:
    written = 0
    for count, (name, content) in enumerate(members, 1):
        if count > MOST_FILES:
            raise DatasetError(f"The archive has more than {MOST_FILES:,} files. Leave some out.")
        parts = parts_of(name)
        if content is None:
            continue
        # Clutter counts too, or passing over a bomb in it would take hours.
        is_kept = not any(map(is_clutter, parts))
        with _create(target.joinpath(*parts), name) if is_kept else nullcontext() as file:
            # Counted as they come, since an archive can lie about sizes.
            while piece := content.read(MIB):
                checkpoint()
                written += file.write(piece) if file else len(piece)
                if written > room:
                    raise DatasetError(
                        f"The archive unpacks to more than {room // MIB} MiB. Leave out what the "
                        "tasks do not need, or give its folder to `worldboard benchmark import` on "
                        "the server."
                    )


def _create(path: Path, name: str) -> IO[bytes]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("xb")
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
        raise DatasetError(
            f"The name {name[:120]!r} is in the archive twice, or is too long. Rename it."
        ) from None


def _zip_members(upload: Path) -> _Members:
    with zipfile.ZipFile(upload) as archive:
        for info in archive.infolist():
            name = zip_name(info)
            if info.flag_bits & _ZIP_ENCRYPTED:
                raise DatasetError("The zip file has a password. Make it again without one.")
            if stat.S_ISLNK(info.external_attr >> 16):
                _pass_over(name)
            elif name.endswith("/"):
                yield name, None
            else:
                with archive.open(info) as content:
                    yield name, content


class _Header(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        # tarfile's hook for subclasses. It would read a long name of any length into memory.
        if not self.isreg() and self.size > _LONGEST_HEADER:
            raise DatasetError(
                f"The archive has a header past the limit of {_LONGEST_HEADER // MIB} MiB. Make "
                "it again without extended attributes, or as a zip."
            )
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


def _tar_members(upload: Path) -> _Members:
    with tarfile.open(upload, tarinfo=_Header) as archive:
        while (info := archive.next()) is not None:
            # It would keep every header that it has read.
            archive.members.clear()  # type: ignore[attr-defined]
            if info.isreg() or info.isdir():
                yield info.name, archive.extractfile(info)
            else:
                _pass_over(info.name)
        # tarfile takes a cut or garbled header for the end, and tasks would silently be missing.
        assert archive.fileobj is not None
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise EOFError
        # A compressed stream's checksum is at its end.
        archive.fileobj.read(MIB)


def _pass_over(name: str) -> None:
    if not any(map(is_clutter, parts_of(name))):
        raise DatasetError(f"{name[:120]!r} is a link or a device. Put the file itself there.")
