"""Prints how a workspace differs from its start, within bounds: changes.py ORIGINAL WORKSPACE.

The first line counts the changed lines of code. A unified diff follows.
"""

import difflib
import os
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

HEADING = "Lines of code changed: "
_MOST_ENTRIES = 2000
_LARGEST_FILE = 128 * 1024
_MOST_CHARACTERS = 96 * 1024
_CODE = (".py", ".sh")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def _entries(top: Path) -> Iterator[str]:
    """Shallow ones first, so that a cut keeps the likeliest. No link is followed."""
    folders = [top]
    for folder in folders:
        try:
            with os.scandir(folder) as listing:
                found = sorted(islice(listing, _MOST_ENTRIES), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in found:
            if not entry.is_dir(follow_symlinks=False):
                yield os.path.relpath(entry, top)
            elif entry.name not in ("__pycache__", ".git") and len(folders) < _MOST_ENTRIES:
                folders.append(Path(entry))


def _read(path: Path) -> tuple[str | None, str]:
    """Its text, or else what it is."""
    try:
        if path.is_symlink():
            return None, f"a link to {path.readlink()}"
        if not path.is_file():
            return None, "no ordinary file"
        size = path.stat().st_size
        if size > _LARGEST_FILE or b"\0" in (data := path.read_bytes()):
            return None, f"{size:,} bytes, not shown"
    except OSError:
        return None, "unreadable"
    return data.decode(errors="replace"), ""


def changes(original: Path, workspace: Path) -> tuple[int, list[str]]:
    before = {name: _read(original / name)[0] or "" for name in _entries(original)}
    first_with = {text: name for name, text in before.items()}
    count, diffs, remarks = 0, [], []
    names = [*before, *islice(_entries(workspace), _MOST_ENTRIES)]
    for name in sorted(dict.fromkeys(names), key=lambda name: not name.endswith(_CODE)):
        is_there = os.path.lexists(workspace / name)
        text, instead = _read(workspace / name) if is_there else ("", "")
        if text is None:
            remarks.append(f"{name}: {instead}")
        elif name not in before and not text:
            remarks.append(f"{name}: empty")
        # A saved model holds copies of the code, which would bury the change in repeats.
        elif first_with.setdefault(text, name) != name and name not in before:
            remarks.append(f"{name}: a copy of {first_with[text]}")
        else:
            sides = (before.get(name, "").splitlines(), text.splitlines())
            old, new = f"a/{name}" if name in before else "", f"b/{name}" if is_there else ""
            diff = [
                *difflib.unified_diff(*sides, old or os.devnull, new or os.devnull, lineterm="")
            ]
            if name.endswith(_CODE):
                count += sum(line.startswith(("+", "-")) for line in diff[2:])
            diffs += diff
    return count, diffs + [f"# {remark}" for remark in remarks]


def main() -> None:
    count, lines = changes(Path(sys.argv[1]), Path(sys.argv[2]))
    text = _UNPRINTABLE.sub("?", "\n".join(line.replace("\n", "?") for line in lines))
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[:_MOST_CHARACTERS]}\n# The rest is too long to show."
    sys.stdout.buffer.write(f"{HEADING}{count}\n{text}".encode())


if __name__ == "__main__":
    main()
