"""The files that a folder holds, as its owner would count them."""

import os
from collections.abc import Iterator
from pathlib import Path


def is_clutter(name: str) -> bool:
    """What desktops and tools leave in a folder."""
    return name.startswith(".") or name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def files_under(root: Path) -> Iterator[Path]:
    """In a fixed order, through links, and without clutter."""
    visited = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        real = Path(folder).resolve()
        if real in visited or "pyvenv.cfg" in names:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        paths = (Path(folder, name) for name in sorted(names) if not is_clutter(name))
        yield from (path for path in paths if path.is_file())
