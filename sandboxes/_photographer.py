"""Prints what a folder holds: a line of JSON for each entry, followed by a file's content.

It runs in a sandbox of its own, from this source alone, while the agent may still be writing. So
it follows no link, never waits, and reads a bounded amount. The last line counts what it left out.
"""

import json
import os
import stat
import sys
from itertools import islice
from typing import BinaryIO

LONGEST_PATH = 1024
_UNFOLLOWED = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
_LONGEST_FREE_LINK = 127  # A tmpfs spends a page on a longer one.
_PAGE = os.sysconf("SC_PAGE_SIZE")


class _Unfit(Exception):
    pass


class _Walk:
    def __init__(self, out: BinaryIO, room: int, entries: int) -> None:
        self._out = out
        self._room = room
        self._entries_left = entries
        self._first_names: dict[int, str] = {}
        self.left_out = 0

    def folder(self, parent: int | None, name: str, path: str) -> None:
        folder = os.open(name, _UNFOLLOWED | os.O_DIRECTORY, dir_fd=parent)
        try:
            with os.scandir(folder) as listing:
                names = sorted({each.name for each in islice(listing, self._entries_left)})
            self._entries_left -= len(names)
            if path:
                self._print(path, "folder")
            for each in names:
                try:
                    self._entry(folder, each, f"{path}/{each}" if path else each)
                except (OSError, _Unfit):
                    self.left_out += 1
        finally:
            os.close(folder)

    def _entry(self, folder: int, name: str, path: str) -> None:
        mode = os.stat(name, dir_fd=folder, follow_symlinks=False).st_mode
        if len(os.fsencode(path)) > LONGEST_PATH:
            raise _Unfit
        if stat.S_ISDIR(mode):
            self.folder(folder, name, path)
        elif stat.S_ISLNK(mode):
            self._link(path, os.readlink(name, dir_fd=folder))
        elif stat.S_ISREG(mode):
            with os.fdopen(os.open(name, _UNFOLLOWED, dir_fd=folder), "rb") as file:
                self._file(path, file)
        else:
            raise _Unfit

    def _link(self, path: str, target: str) -> None:
        # Docker refuses to write one whose text climbs out of the folder.
        if os.path.normpath(f"./{os.path.dirname(path)}/{target}").split("/")[0] == "..":  # noqa: PTH120
            raise _Unfit
        self._spend(int(len(os.fsencode(target)) > _LONGEST_FREE_LINK))
        self._print(path, "symlink", target=target)

    def _file(self, path: str, file: BinaryIO) -> None:
        status = os.fstat(file.fileno())
        facts = {
            "executable": bool(status.st_mode & 0o111),
            "modified": int(status.st_mtime) % 2**32,
        }
        if status.st_ino in self._first_names:
            self._print(path, "hardlink", target=self._first_names[status.st_ino], **facts)
            return
        # A sparse file counts at its full length, as its copy has no holes.
        if not stat.S_ISREG(status.st_mode) or status.st_size > self._room:
            raise _Unfit
        content = file.read(status.st_size)
        self._spend(len(content))
        self._first_names[status.st_ino] = path
        self._print(path, "file", size=len(content), **facts)
        self._out.write(content)

    def _spend(self, size: int) -> None:
        whole_pages = size + -size % _PAGE
        if whole_pages > self._room:
            raise _Unfit
        self._room -= whole_pages

    def _print(self, path: str, kind: str, **facts: object) -> None:
        self._out.write(json.dumps({"path": path, "kind": kind, **facts}).encode() + b"\n")


def main(folder: str, room: str, entries: str) -> None:
    sys.setrecursionlimit(4 * LONGEST_PATH)
    with open(sys.stdout.fileno(), "wb", closefd=False) as out:
        walk = _Walk(out, int(room), int(entries))
        try:
            walk.folder(None, folder, "")
        except PermissionError:
            walk.left_out += 1
        out.write(b"%d\n" % walk.left_out)


if __name__ == "__main__":
    main(*sys.argv[1:])
