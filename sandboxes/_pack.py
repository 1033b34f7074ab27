"""Makes one file to upload from a folder."""

import gzip
import os
import shutil
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from worldboard._desktops import is_clutter
from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker.wire import is_dockerfile


def pack_submission(path: Path, destination: Path) -> Path:
    """Write the folder or file at `path` to `destination`, and return that.

    A folder's bytes depend only on its names, contents and executable bits, so packing it twice
    gives one digest. Raises SubmissionError when something in it cannot be packed.
    """
    if not path.exists():
        raise SubmissionError(
            f"{path} does not exist. Give a folder with agent.py, a Dockerfile or a model's "
            "outputs, a Python file, or an archive."
        )
    try:
        if path.is_dir():
            _pack_folder(path.resolve(), destination.resolve())
        elif path.resolve() != destination.resolve():
            with path.open("rb") as source, destination.open("wb") as copy:
                shutil.copyfileobj(source, copy)
    except PermissionError as error:
        raise SubmissionError(
            f"{error.filename}: permission denied. Change its mode, or move it away."
        ) from None
    return destination


@contextmanager
def packed(path: Path) -> Iterator[Path]:
    """A file as it is, and anything else in a temporary one. Raises SubmissionError."""
    if path.is_file():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="worldboard-") as folder:
        yield pack_submission(path, Path(folder) / "upload")


def _pack_folder(root: Path, destination: Path) -> None:
    paths = [path for path in _kept(root) if path != destination]
    contexts = {path.parent for path in paths if is_dockerfile(path.name)}
    members = [(path, _describe(path, root, contexts)) for path in paths]
    if not members:
        raise SubmissionError(f"{root} is empty. Put agent.py, a Dockerfile or outputs in it.")
    with (
        destination.open("wb") as file,
        gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=file, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for path, member in members:
            if member.isfile():
                with path.open("rb") as content:
                    archive.addfile(member, content)
            else:
                archive.addfile(member)


def _kept(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name):
            continue
        if path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir() and not (path / "pyvenv.cfg").exists():
            yield path
            yield from _kept(path)


def _describe(path: Path, root: Path, contexts: set[Path]) -> tarfile.TarInfo:
    member = tarfile.TarInfo(path.relative_to(root).as_posix())
    member.mode = 0o755
    if path.is_symlink():
        for_image = not contexts.isdisjoint(path.parents)
        member.type, member.linkname = tarfile.SYMTYPE, _target(path, root, for_image).as_posix()
    elif path.is_dir():
        member.type = tarfile.DIRTYPE
    else:
        status = path.stat()
        executable = status.st_mode & 0o100 or sys.platform == "win32"  # It has no such bit.
        member.size, member.mode = status.st_size, 0o755 if executable else 0o644
    return member


def _target(link: Path, root: Path, for_image: bool) -> Path:
    """Beside a Dockerfile, a link may name a place in the image, and not on this machine."""
    written, target = link.readlink(), Path(os.path.realpath(link))
    inside = target.is_relative_to(root)
    if for_image and not (written.is_absolute() and inside and target.exists()):
        return written
    if not inside:
        raise SubmissionError(
            f"{link} is a link to {target}, outside the folder. "
            "Put the file itself there, or remove the link."
        )
    return Path(os.path.relpath(target, link.parent))
