"""The file: a tar, which is written and read in one pass.

backup.json            what it is a backup of
config/NAME            gateway.toml and vault.key, if the site has them
tables/NAME.jsonl.gz   the names of the columns, and then a line for each row
blobs/KEY
end.json               checksums of all the above. Without it, the backup was cut short
"""

import hashlib
import re
import tarfile
import time
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import IO

from pydantic import BaseModel, Field, ValidationError

from worldboard.errors import InputError, PlatformError

FORMAT = 1
CHUNK_BYTES = 1 << 20

_START, _END = "backup.json", "end.json"
_MEMBER = re.compile(r"config/(gateway\.toml|vault\.key)|tables/\w+\.jsonl\.gz|blobs/[0-9a-f]{64}")
_LARGEST_JSON_BYTES = 256 << 20


class _AnyFormat(BaseModel):
    format: int
    release: str


class Start(_AnyFormat):
    taken_at: datetime
    site_id: str = Field(pattern=r"^\w+$")
    revision: str
    rows: dict[str, int]
    last_ids: dict[str, int]
    """The highest id that each table has ever given, where the database remembers it."""
    vault_fingerprint: str | None


class _End(BaseModel):
    sha256: str
    """Of every earlier member's name and SHA-256, in order."""
    missing: list[str]


@dataclass
class Summary:
    start: Start
    blobs: int = 0
    blob_bytes: int = 0
    missing: list[str] = field(default_factory=list)
    """The keys of blobs that the site itself had lost."""
    warnings: list[str] = field(default_factory=list)


class Writer:
    def __init__(self, output: IO[bytes], start: Start) -> None:
        self._output, self._whole = output, hashlib.sha256()
        self.add_bytes(_START, start.model_dump_json(indent=1).encode())

    def add_bytes(self, name: str, data: bytes) -> None:
        self.add(name, len(data), [data])

    def add(self, name: str, size: int, chunks: Iterable[bytes]) -> None:
        # Not TarFile, which holds every member's header in memory.
        header = tarfile.TarInfo(name)
        header.size, header.mode, header.mtime = size, 0o600, int(time.time())
        self._output.write(header.tobuf(tarfile.PAX_FORMAT))
        digest, written = hashlib.sha256(), 0
        for chunk in chunks:
            self._output.write(chunk)
            digest.update(chunk)
            written += len(chunk)
        if written != size:
            raise PlatformError(f"{name} changed while it was read. Take the backup again.")
        self._output.write(bytes(-size % tarfile.BLOCKSIZE))
        self._whole.update(f"{name} {digest.hexdigest()}\n".encode())

    def end(self, missing: list[str]) -> None:
        end = _End(sha256=self._whole.hexdigest(), missing=missing)
        self.add_bytes(_END, end.model_dump_json().encode())
        self._output.write(bytes(2 * tarfile.BLOCKSIZE))
        self._output.flush()


class Reader:
    """Raises InputError. Nothing that it gives is known to be sound until `members` has ended."""

    def __init__(self, source: IO[bytes]) -> None:
        self._whole = hashlib.sha256()
        try:
            self._tar = tarfile.open(fileobj=source, mode="r|*", bufsize=64 << 10)  # noqa: SIM115
            first = self._tar.next()
        except (tarfile.TarError, EOFError, zlib.error):
            first = None
        if first is None or first.name != _START:
            raise InputError(
                "This is no backup, or it has been changed. Give the very file that `worldboard "
                "backup` wrote, plain or compressed: not a zip of it, its unpacked files, or what "
                "PowerShell's `>` made of it."
            )
        self.summary = Summary(self._parse_start(self._json(first)))

    def members(self) -> Iterator[tuple[str, Iterator[bytes]]]:
        """Each one's name and content. What is left unread is still checked."""
        unsound = set()
        while (member := self._next()).name != _END:
            if not _MEMBER.fullmatch(member.name):
                raise _damaged(f"it holds {member.name[:80]!r}, which no backup does")
            chunks = self._chunks(member)
            yield member.name, chunks
            for _ in chunks:
                pass
            if member.name == f"blobs/{self._last_digest}":
                self.summary.blobs += 1
                self.summary.blob_bytes += member.size
            elif member.name.startswith("blobs/"):
                unsound.add(member.name.removeprefix("blobs/"))
        whole = self._whole.hexdigest()
        try:
            end = _End.model_validate_json(self._json(member))
        except ValidationError:
            raise _damaged(f"its {_END} cannot be read") from None
        if changed := unsound - set(end.missing):
            raise _damaged(f"blob {min(changed)} does not match its checksum")
        if end.sha256 != whole:
            raise _damaged("it does not match its checksum")
        self.summary.missing = end.missing

    def _next(self) -> tarfile.TarInfo:
        try:
            member = self._tar.next()
        except (tarfile.TarError, EOFError, zlib.error):
            member = None
        if member is None:
            raise _damaged("it was cut short")
        self._tar.members.clear()  # type: ignore[attr-defined]
        return member

    def _chunks(self, member: tarfile.TarInfo) -> Iterator[bytes]:
        digest = hashlib.sha256()
        file = self._tar.extractfile(member) if member.isreg() else None
        if file is None:
            raise _damaged(f"{member.name} is no file")
        try:
            while chunk := file.read(CHUNK_BYTES):
                digest.update(chunk)
                yield chunk
        except (tarfile.TarError, EOFError, zlib.error):
            raise _damaged("it was cut short") from None
        self._last_digest = digest.hexdigest()
        self._whole.update(f"{member.name} {self._last_digest}\n".encode())

    def _json(self, member: tarfile.TarInfo) -> bytes:
        if member.size > _LARGEST_JSON_BYTES:
            raise _damaged(f"its {member.name} cannot be read")
        return b"".join(self._chunks(member))

    @staticmethod
    def _parse_start(data: bytes) -> Start:
        try:
            told = _AnyFormat.model_validate_json(data)
            if told.format > FORMAT:
                raise InputError(
                    f"The backup has format {told.format}, from Worldboard {told.release}. "
                    "Upgrade this one."
                )
            return Start.model_validate_json(data)
        except ValidationError:
            raise _damaged(f"its {_START} cannot be read") from None


def _damaged(how: str) -> InputError:
    return InputError(f"The backup is damaged: {how}. Use another copy, or an earlier backup.")
