"""Copies a workspace's model, if it differs from the last copy.

    snapshot.py WORKSPACE TARGET MOST_BYTES LAST_DIGEST

It prints "copied DIGEST", "same", "missing", "large" or "unreadable".
"""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

MOST_ENTRIES = 1000
_BLOCK_BYTES = 4096


class TooLarge(Exception):
    pass


def _inside(path: Path, workspace: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(workspace)


def _files(workspace: Path) -> Iterator[Path]:
    """A link counts as what it names, if that is in the workspace. Pipes and the like do not."""
    folders, entries = [workspace / "model"], 0
    while folders:
        folder = folders.pop()
        above = {os.path.realpath(each) for each in folder.parents}
        if os.path.realpath(folder) in above:
            continue
        for path in folder.iterdir():
            if (entries := entries + 1) > MOST_ENTRIES:
                raise TooLarge
            if path.name == "__pycache__" or not _inside(path, workspace):
                continue
            if path.is_dir():
                folders.append(path)
            elif path.is_file():
                yield path


def take(workspace: Path, target: Path, most_bytes: int, last_digest: str) -> str:
    model = workspace / "model"
    if not (_inside(model, workspace) and model.is_dir()):
        return "missing"
    files = sorted(_files(workspace))
    if model / "predict.py" not in files:
        return "missing"
    if sum(path.stat().st_size + _BLOCK_BYTES for path in files) > most_bytes:
        raise TooLarge
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(bytes(path) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    if digest.hexdigest() == last_digest:
        return "same"
    for path in files:
        copy = target / path.relative_to(model)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        copy.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
    return f"copied {digest.hexdigest()}"


def main() -> None:
    workspace, target, most_bytes, last_digest = sys.argv[1:]
    try:
        print(take(Path(workspace).resolve(), Path(target), int(most_bytes), last_digest))
    except TooLarge:
        print("large")
    except OSError:
        print("unreadable")


if __name__ == "__main__":
    main()
