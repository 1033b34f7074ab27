"""Checks the list of files that a sandbox sends, as an image or as a snapshot."""

import os
from dataclasses import replace

from worldboard.errors import PlatformError
from worldboard.sandboxes._confinement import for_host
from worldboard.sandboxes._unpacker import wire
from worldboard.sandboxes._unpacker.wire import Entry


class Listing:
    """Admits only entries that stay inside their root when written one after another."""

    def __init__(
        self,
        max_bytes: int,
        max_files: int,
        on_runtime: bool,
        reserved: tuple[str, ...] = wire.MOUNT_POINTS,
    ) -> None:
        """Only folders may have the `reserved` paths."""
        self._reserved = reserved
        self._bytes_left = max_bytes
        self._max_files = max_files
        self._on_runtime = on_runtime
        self._kinds = {"": "folder"}

    def admit(self, entry: Entry) -> Entry:
        """Gives it with its names as the host writes them. Raises PlatformError."""
        entry = replace(entry, path=for_host(entry.path), target=for_host(entry.target))
        parent, _, name = entry.path.rpartition("/")
        self._bytes_left -= entry.size
        sound = (
            name not in ("", ".", "..")
            and not entry.path.startswith("/")
            and "\0" not in entry.path + entry.target
            and len(os.fsencode(entry.path)) <= wire.MAX_PATH_BYTES
            and entry.path not in self._kinds
            and self._kinds.get(parent) == "folder"
            and (entry.kind != "hardlink" or self._kinds.get(entry.target) == "file")
            and (entry.size == 0 or (entry.kind == "file" and entry.size > 0))
            and (entry.kind == "folder" or entry.path not in self._reserved)
            and (not self._on_runtime or entry.path.partition("/")[0] == wire.AGENT_FOLDER)
            and 0 <= entry.modified < 2**32
            and self._bytes_left >= 0
            and len(self._kinds) <= self._max_files
        )
        if not sound:
            raise PlatformError(f"A sandbox listed an unsafe entry, {entry.path[:200]!r}.")
        self._kinds[entry.path] = entry.kind
        return entry
