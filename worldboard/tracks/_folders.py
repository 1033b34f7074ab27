"""The files that a folder holds, as its owner would count them."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from worldboard._desktops import is_clutter
from worldboard.errors import DatasetError

_MOST_WRAPPING_FOLDERS = 3
_NOTE = re.compile(r"(?i)(read_?me|licen[cs]e|notice|citation)\b.*|.*\.(md|pdf)")


def is_ignored(name: str) -> bool:
    """Among data, no hidden file counts either."""
    return name.startswith(".") or is_clutter(name)


def files_under(root: Path) -> Iterator[Path]:
    """In a fixed order, and through links."""
    visited = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        real = Path(folder).resolve()
        if real in visited or "pyvenv.cfg" in names:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_ignored(name))
        paths = (Path(folder, name) for name in sorted(names) if not is_ignored(name))
        yield from (path for path in paths if path.is_file())


def list_folder(folder: Path, suffix: str = "") -> list[Path]:
    """Empty if it is no folder. Raises DatasetError."""
    try:
        entries = sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise DatasetError(f"{folder}: {error.strerror}. Make it a readable folder.") from None
    return [
        each for each in entries if each.name.lower().endswith(suffix) and not is_ignored(each.name)
    ]


def unwrapped(path: Path, *, past_data: bool = True) -> Iterator[Path]:
    """The path, and then each folder that it merely wraps. Raises DatasetError.

    Without `past_data`, a folder that holds any file but a README or the like wraps nothing.
    """
    yield path
    for _ in range(_MOST_WRAPPING_FOLDERS):
        entries = list_folder(path)
        folders = [entry for entry in entries if entry.is_dir()]
        if len(folders) != 1:
            return
        if not (past_data or all(it in folders or _NOTE.fullmatch(it.name) for it in entries)):
            return
        yield (path := folders[0])


def in_any_case(folder: Path, *names: str) -> Path:
    """The path as Windows and macOS would find it. It need not exist. Raises DatasetError."""
    for name in names:
        entries = [] if os.path.lexists(folder / name) else list_folder(folder)
        folder = next((e for e in entries if folded(e.name) == folded(name)), folder / name)
    return folder


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take for one."""
    return unicodedata.normalize("NFC", name).casefold()


def naturally(name: str) -> str:
    """A key that sorts `clip_2` before `clip_10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
