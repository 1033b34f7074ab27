"""Writes stdin to a file of a workspace: write.py WORKSPACE PATH."""

import os
import sys
import tempfile
from pathlib import Path


def write(workspace: Path, name: str, data: bytes) -> None:
    path = Path(os.path.realpath(workspace / name))
    if workspace not in path.parents:
        sys.exit("That path is no file in the workspace. Give one such as model/predict.py.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # Moved into place, so that a pipe of that name holds nothing up and a full disk loses nothing.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder) / "draft"
        draft.write_bytes(data)
        if path.is_file():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def main() -> None:
    try:
        write(Path(sys.argv[1]).resolve(), sys.argv[2], sys.stdin.buffer.read())
    except OSError as error:
        sys.exit(f"The file cannot be written: {error.strerror}.")


if __name__ == "__main__":
    main()
