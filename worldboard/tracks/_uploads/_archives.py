"""Lists the files of a folder, a zip or a tar. Nothing is extracted, so no path can do harm."""

import bz2
import lzma
import os
import posixpath
import struct
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, Any, cast

from worldboard._desktops import zip_name
from worldboard.errors import SubmissionError
from worldboard.limits import MIB
from worldboard.tracks._folders import files_under
from worldboard.tracks._uploads._blobs import (
    DEFLATE,
    GZIP,
    AsFile,
    Blob,
    Checked,
    Inflated,
    OnDisk,
    Opened,
    Slice,
    Spooled,
)
from worldboard.tracks._uploads._kinds import HEAD_BYTES, Kind, kind_of_content
from worldboard.tracks._uploads._refusals import (
    MOST_BYTES,
    MOST_FILES,
    check_bytes,
    damaged,
    shown,
)

_MOST_COMPRESSIONS = 2
_MOST_DEFLATE_GAIN = 1032
_FREE_ROOM = 2048 * MIB
_ZIP_ENCRYPTED = 0x1
_DAMAGE = (
    *(EOFError, NotImplementedError, OSError, OverflowError, RecursionError, ValueError),
    *(IndexError, struct.error, tarfile.TarError, zipfile.BadZipFile),
)


@dataclass(frozen=True, eq=False, slots=True)
class Member:
    parts: tuple[str, ...]
    """Its path. An upload that is one file has none."""
    size: int | None
    """None under gzip and its like, where only reading it all would tell."""
    open: Callable[[], Blob]
    place: int = 0
    """Where it lies in its archive, which is read fastest from front to back."""

    @property
    def name(self) -> str:
        return shown("/".join(self.parts)) or "the upload"

    def kind(self) -> Kind:
        return kind_of_content(self.open().read(0, HEAD_BYTES))

    def content(self) -> bytes:
        size = _measured(self, MOST_BYTES)
        check_bytes(size, self.name)
        return self.open().read(0, size)


def _measured(member: Member, most: int) -> int:
    """Its size, or a number past `most`."""
    if member.size is not None:
        return member.size
    blob, size = member.open(), 0
    while size <= most and (data := blob.read(size, MIB)):
        size += len(data)
    return size


def whole_file(file: IO[bytes], *parts: str) -> Member:
    return Member(parts, file.seek(0, os.SEEK_END), partial(Opened, file))


def folder_members(root: Path) -> Iterator[Member]:
    for path in files_under(root):
        yield Member(path.relative_to(root).parts, path.stat().st_size, partial(OnDisk, path))


class Archives(ExitStack):
    """Opens archives and compressed files. Their members can be read until it is closed."""

    def __init__(self) -> None:
        super().__init__()
        self._room = _FREE_ROOM
        # The members of an archive share its marks, but thousands of archives cannot all stay open.
        self._shared = lru_cache(maxsize=4)(lambda member: member.open())

    def admit(self, member: Member) -> Member:
        """A file that is really there may unpack to as much as one pass of Deflate can hold."""
        self._room += (member.size or 0) * (_MOST_DEFLATE_GAIN + 2)
        return member

    def decompressed(self, member: Member) -> Member:
        for _ in range(_MOST_COMPRESSIONS):
            if member.kind() is not Kind.COMPRESSED:
                break
            if member.open().read(0, 2) == b"\x1f\x8b":
                member = replace(member, size=None, open=partial(_gunzipped, member))
            else:
                member = replace(member, size=None, open=self._spooled(member))
        return member

    def members(self, archive: Member) -> Iterator[Member]:
        """Of a zip or a tar, with their paths inside it."""
        listing = self._zip_members if archive.kind() is Kind.ZIP else self._tar_members
        try:
            for count, member in enumerate(listing(archive), 1):
                check_count(count)
                if member.parts:
                    yield member
        except _DAMAGE as error:
            raise damaged("The archive", error) from None

    def _take_room(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise SubmissionError(
                f"The archive declares far more than its size can account for, with a file of "
                f"{size // MIB:,} MiB. Save the predictions alone, in one zip or .tar.gz."
            )

    def _zip_members(self, archive: Member) -> Iterator[Member]:
        size = _measured(archive, self._room)
        self._take_room(0 if archive.size else size)
        file = cast(IO[bytes], AsFile(self._shared(archive), size))
        if not zipfile.is_zipfile(file):
            raise EOFError("the list of files at its end is missing")
        for info in zipfile.ZipFile(file).infolist():
            if (name := zip_name(info)).endswith("/"):
                continue
            most = min(info.compress_size, size) * _MOST_DEFLATE_GAIN
            is_false = info.compress_type <= zipfile.ZIP_DEFLATED and info.file_size > most
            if is_false or not 0 <= info.header_offset < size:
                raise ValueError(f"{name} declares more than the archive can hold")
            self._take_room(info.file_size)
            opener = partial(self._zip_content, archive, info)
            yield Member(_parts(name), info.file_size, opener, info.header_offset)

    def _zip_content(self, archive: Member, info: zipfile.ZipInfo) -> Blob:
        if info.flag_bits & _ZIP_ENCRYPTED:
            raise SubmissionError("The zip file has a password. Make it again without one.")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SubmissionError(
                "The zip file is not compressed by the usual method, Deflate. Make it again with "
                "that, or make a .tar.gz."
            )
        whole = self._shared(archive)
        header = whole.read(info.header_offset, 30)
        if len(header) < 30 or not header.startswith(b"PK\x03\x04"):
            raise damaged("The archive", f"{info.filename} is not where it is listed")
        start = info.header_offset + 30 + sum(struct.unpack("<HH", header[26:]))
        content: Blob = Slice(whole, start, info.compress_size)
        if info.compress_type == zipfile.ZIP_DEFLATED:
            content = Inflated(content, DEFLATE)
        return Checked(content, info.file_size, info.CRC)

    def _tar_members(self, archive: Member) -> Iterator[Member]:
        whole = self._shared(archive)
        files: dict[tuple[str, ...], Member] = {}
        links: dict[tuple[str, ...], tuple[str, ...]] = {}
        with tarfile.open(fileobj=cast(IO[bytes], AsFile(whole)), mode="r:") as tar:
            for count, info in enumerate(iter(tar.next, None), 1):
                cast(Any, tar).members.clear()  # It would keep every header.
                check_count(count)
                self._take_room(info.offset_data - info.offset + max(info.size, 0))
                parts = _parts(info.name)
                if info.issparse():
                    raise SubmissionError("The tar holds sparse files. Make it without --sparse.")
                if info.isreg():
                    opener = partial(self._tar_content, archive, info.offset_data, info.size)
                    files[parts] = Member(parts, info.size, opener, info.offset_data)
                    yield files[parts]
                elif info.islnk() or info.issym():
                    folder = parts[:-1] if info.issym() else ()
                    links[parts] = _parts(posixpath.join(*folder, info.linkname))
            # tarfile takes a cut header for the end. Reading on also reaches gzip's checksum.
            end = whole.read(tar.offset, MIB)[: tarfile.BLOCKSIZE]
        if any(end) or len(end) < tarfile.BLOCKSIZE:
            raise EOFError("its list of files breaks off")
        for parts, target in links.items():
            if target in files:
                yield replace(files[target], parts=parts)

    def _tar_content(self, archive: Member, start: int, size: int) -> Blob:
        return Slice(self._shared(archive), start, size)

    def _spooled(self, member: Member) -> Callable[[], Blob]:
        head = member.open().read(0, 3)
        packed = cast(IO[bytes], AsFile(member.open()))
        stream: Any
        damage: type[Exception] = EOFError
        if head == b"BZh":
            stream = bz2.BZ2File(packed)
        elif head == b"\xfd7z":
            stream = lzma.LZMAFile(packed)  # noqa: SIM115 (it holds no file of its own)
        else:
            import zstandard

            stream = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
            damage = zstandard.ZstdError
        scratch = self.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        spooled = Spooled(stream, scratch, damage)
        return lambda: spooled


def check_count(count: int) -> None:
    if count > MOST_FILES:
        raise SubmissionError(
            f"There are more than {MOST_FILES:,} files. Save an array for each rollout instead."
        )


def _gunzipped(member: Member) -> Blob:
    return Inflated(member.open(), GZIP)


def _parts(name: str) -> tuple[str, ...]:
    # Windows tools write backslashes in a tar too.
    parts = posixpath.normpath(name.replace("\\", "/")).split("/")
    return tuple(part for part in parts if part not in ("", ".", ".."))
