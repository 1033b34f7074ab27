"""Finds what a path that an organiser typed means, on whichever system it was typed."""

import os
from pathlib import Path

from worldboard.errors import DatasetError
from worldboard.publishing import _archives
from worldboard.tracks._folders import folded, list_folder, unwrapped
from worldboard.tracks._hub import is_hub_id


def follow(base: Path | None, text: str, *, is_closed: bool, is_whole: bool) -> Path | None:
    """With `is_whole`, the path may name `base` itself: the upload of a file that came beside."""
    if base is None:
        return None
    if is_closed:
        parts = _archives.parts_of(text)
    else:
        typed = Path(os.path.expanduser(text.replace("\\", "/")))  # noqa: PTH111
        base, parts = base / typed.anchor, list(typed.parts[bool(typed.anchor) :])
    # Archives are often made with one folder around everything.
    for folder in unwrapped(base) if is_closed and base.is_dir() else [base]:
        if found := _descend(folder, parts):
            return found
    is_named = parts and folded(parts[-1].partition(".")[0]) == folded(base.name.partition(".")[0])
    return base if is_whole and is_named else None


def _descend(folder: Path, parts: list[str]) -> Path | None:
    for part in parts:
        if not os.path.exists(folder / part):  # noqa: PTH110
            alike = [each for each in list_folder(folder) if folded(each.name) == folded(part)]
            if len(alike) != 1:
                return None
            part = alike[0].name
        folder /= part
    return folder


def means_the_hub(base: Path | None, text: str) -> bool:
    """A slip in the name of a folder that is here should not go out to the hub."""
    here = [] if base is None or not base.is_dir() else unwrapped(base)
    return is_hub_id(text) and not any(_descend(each, text.split("/")[:1]) for each in here)


def not_found(base: Path | None, text: str, *, is_closed: bool) -> DatasetError:
    if base is None:
        return DatasetError(f"{text[:120]!r} did not come with it. Upload it as a zip or tar.")
    names = ", ".join(each.name for each in list_folder(base)[:8]) or "nothing"
    start = "inside it" if is_closed else "from there"
    return DatasetError(
        f"{base if base.name else 'This folder'} has no folder {text[:120]!r}. It has: {names}. "
        f"Give the path {start}."
    )
