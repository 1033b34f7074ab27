"""Temporary folders that stand in for an organiser's own, and keep their names for errors."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from worldboard.publishing import _archives
from worldboard.tracks import all_tracks

_LONGEST_NAME_BYTES = 200
_ARCHIVE_SUFFIX = re.compile(r"(?i)\.(zip|tgz|tar(\.(gz|bz2|xz))?)$")


class Scratch:
    def __init__(self, root: Path, most_bytes: int, checkpoint: Callable[[], None]) -> None:
        self._root, self._most_bytes, self._checkpoint = root, most_bytes, checkpoint
        self._real_names: dict[Path, str] = {}

    def place_for(self, real_name: str, *, unpacked: bool = False) -> Path:
        """The end of the name is kept: a track may tell a lone file by it, or use it as title."""
        name = Path(real_name).name
        name = _ARCHIVE_SUFFIX.sub("", name) if unpacked else name
        end = os.fsencode(name)[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
        place = self._root / str(len(self._real_names)) / (end.lstrip(".") or "data")
        place.parent.mkdir()
        self._real_names[place] = self.unmasked(real_name)
        return place

    def unpack(self, archive: Path, name: str) -> Path:
        place = self.place_for(name, unpacked=_archives.is_archive(archive))
        _archives.unpack(archive, place, self._most_bytes, self._checkpoint)
        return place

    def opened(self, path: Path) -> Path:
        """An archive as a folder, unless it is a track's own format."""
        if _archives.is_archive(path) and not any(each.recognises(path) for each in all_tracks()):
            return self.unpack(path, str(path))
        return path

    def without(self, folder: Path, left_out: Path) -> Path:
        """Links to all else that the folder holds, so that nothing of the organiser's is moved."""
        real = folder.resolve()
        view = here = self.place_for(str(folder if folder.name else real))
        for name in left_out.resolve().relative_to(real).parts:
            here.mkdir()
            for entry in real.iterdir():
                if entry.name != name:
                    (here / entry.name).symlink_to(entry)
            real, here = real / name, here / name
        return view

    def unmasked(self, text: str) -> str:
        for place, name in self._real_names.items():
            text = text.replace(str(place), name).replace(f"{place.parent} ", "The upload ")
        return text
