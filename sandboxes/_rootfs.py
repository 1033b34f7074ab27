"""Writes lists of files that we made or checked, as a tar or into a folder."""

import os
import stat
import tarfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from worldboard.limits import MIB
from worldboard.sandboxes._unpacker.wire import Entry

Files = Iterable[tuple[Entry, Iterable[bytes]]]
"""Entries, parents first, each with its content. Read one's content before taking the next."""

_SHARED_FOLDERS = ("tmp", "workspace")
_TAR_TYPES = {
    "folder": tarfile.DIRTYPE,
    "file": tarfile.REGTYPE,
    "symlink": tarfile.SYMTYPE,
    "hardlink": tarfile.LNKTYPE,
}


def read_pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, MIB), b"")


def as_tar(files: Files, owner: int = 0) -> Iterator[bytes]:
    for entry, content in files:
        member = tarfile.TarInfo(entry.path)
        member.uid = member.gid = owner
        member.type, member.mode = _TAR_TYPES[entry.kind], _mode(entry)
        member.size, member.linkname, member.mtime = entry.size, entry.target, entry.modified
        yield member.tobuf(tarfile.GNU_FORMAT)
        yield from content
        yield bytes(-entry.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


def in_large_pieces(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Join small pieces, and give no empty one: on the wire that ends a stream."""
    joined = bytearray()
    for piece in pieces:
        joined += piece
        if len(joined) >= MIB:
            yield bytes(joined)
            joined.clear()
    if joined:
        yield bytes(joined)


def write_folder(files: Files, root: Path) -> None:
    for entry, content in files:
        path = root / entry.path
        if entry.kind == "folder":
            path.mkdir(exist_ok=True)
            path.chmod(_mode(entry))
            continue
        path.unlink(missing_ok=True)  # It may share its content with a base image.
        if entry.kind == "symlink":
            path.symlink_to(entry.target)
        elif entry.kind == "hardlink":
            path.hardlink_to(root / entry.target)
        else:
            with path.open("xb") as file:
                file.writelines(content)
            path.chmod(_mode(entry))
            os.utime(path, (entry.modified, entry.modified))


def read_folder(root: Path) -> Files:
    """What is in a folder that nothing is changing. Links are not followed."""
    first_names: dict[int, str] = {}
    ahead = [root]
    while ahead:
        for path in sorted(ahead.pop().iterdir()):
            name, status = str(path.relative_to(root)), path.lstat()
            if stat.S_ISDIR(status.st_mode):
                ahead.append(path)
                yield Entry(name, "folder"), ()
            elif stat.S_ISLNK(status.st_mode):
                yield Entry(name, "symlink", target=str(path.readlink())), ()
            elif status.st_ino in first_names:
                yield Entry(name, "hardlink", target=first_names[status.st_ino]), ()
            elif stat.S_ISREG(status.st_mode):
                first_names[status.st_ino] = name
                executable, modified = bool(status.st_mode & 0o111), max(int(status.st_mtime), 0)
                entry = Entry(name, "file", status.st_size, executable, "", modified)
                yield entry, read_pieces(path)


def _mode(entry: Entry) -> int:
    if entry.kind == "folder":
        return 0o1777 if entry.path in _SHARED_FOLDERS else 0o755
    return 0o755 if entry.executable else 0o644
