"""Python packages of this machine, gathered in one folder that a command mounts read-only.

PyTorch takes gigabytes, so its files are linked where they can be, and never put in an image.
"""

import importlib.metadata
import importlib.util
import os
import re
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import Distribution
from pathlib import Path

from worldboard.errors import UnprovidedError
from worldboard.sandboxes import _recipes
from worldboard.sandboxes._layer import Layer, files_in, shared_libraries

AT = "/opt/packages"
_MOUNT_POINTS = ("workspace", "data", "model", AT.lstrip("/"))
_TOOLS = (
    *("awk", "basename", "bash", "cmp", "comm", "date", "dd", "df", "diff", "du", "expr", "find"),
    *("gzip", "md5sum", "mktemp", "nice", "nl", "nohup", "nproc", "od", "paste", "patch"),
    *("printf", "ps", "pwd", "readlink", "realpath", "rmdir", "seq", "sha256sum", "sort", "stat"),
    *("tac", "tar", "tee", "test", "timeout", "truncate", "uname", "uniq", "which", "xargs", "yes"),
)
# The runtime image has numpy. Our own library holds the games, and so the hidden answers.
_LEFT_OUT = ("numpy", "worldboard")
# The engine brings the driver's own, which must match its kernel module.
_DRIVER_LIBRARIES = ("libcuda.", "libnvidia-")
_NEVER_IMPORTED = r"/(tests?|testing/_internal/\w+|benchmarks)/"
_REQUIREMENT = re.compile(r"([\w.-]+)\s*(?:\[([^\]]*)\])?")
_LIBRARY = re.compile(r"\.so[.\d]*$")
_EXTRA = re.compile(r"""extra\s*==\s*["']([^"']+)""")


@cache
def key(names: tuple[str, ...]) -> str:
    """Raises UnprovidedError if one is not installed."""
    contents = (f"{each.name} {each.version} {each.read_text('RECORD')}" for each in _needed(names))
    return _recipes.digest_of(sys.version, *names, *contents)


def gather(names: tuple[str, ...], folder: Path, checkpoint: Callable[[], None]) -> None:
    for name, source in _files(names).items():
        checkpoint()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        _link_or_copy(source, folder / name)
    _compile(folder, checkpoint)


def image_key(names: tuple[str, ...]) -> str:
    return _recipes.digest_of(_recipes.runtime_key(), key(names), *_MOUNT_POINTS, *_TOOLS)


def image_layer(names: tuple[str, ...]) -> Layer:
    """More tools than the runtime has, and the system's libraries that these packages load."""
    layer = Layer()
    for folder in _MOUNT_POINTS:
        layer.add_folder(folder)
    layer.add_file(f"{_recipes.SITE}/packages.pth", f"{AT}\n".encode())
    _recipes.add_tools(layer, _TOOLS)
    layer.add_libraries(_recipes.library_folder())
    own = [source for source in _files(names).values() if _LIBRARY.search(source.name)]
    own_names = {library.name for library in own}
    for library in shared_libraries(own).values():
        if library.name not in own_names and not library.name.startswith(_DRIVER_LIBRARIES):
            layer.add_file(f"{_recipes.library_folder()}/{library.name}", library)
    return layer


@cache
def _needed(names: tuple[str, ...]) -> list[Distribution]:
    """These packages' distributions, and those that they require and that are installed."""
    providers = importlib.metadata.packages_distributions() if names else {}
    for name in names:
        if importlib.util.find_spec(name) is None:
            raise UnprovidedError(
                f"This benchmark's commands need the Python package {name}, and the worker lacks "
                f"it. Install it beside Worldboard and start that again: pip install {name}"
            )
    ahead = [(provider, "") for name in names for provider in providers.get(name, [name])]
    found: dict[str, Distribution] = {}
    seen = set()
    while ahead:
        name, extra = map(_recipes.canonical, ahead.pop())
        if name in _LEFT_OUT or (name, extra) in seen:
            continue
        seen.add((name, extra))
        with suppress(importlib.metadata.PackageNotFoundError):  # It is for another platform.
            found[name] = importlib.metadata.distribution(name)
            ahead += _required(found[name], extra)
    return [found[name] for name in sorted(found)]


def _required(distribution: Distribution, extra: str) -> Iterator[tuple[str, str]]:
    for line in distribution.requires or ():
        wanted_by = list(map(_recipes.canonical, _EXTRA.findall(line))) or [""]
        if extra in wanted_by and (match := _REQUIREMENT.match(line)):
            yield from ((match[1], each.strip()) for each in ["", *(match[2] or "").split(",")])


def _files(names: tuple[str, ...]) -> dict[str, Path]:
    """Each file's place in the folder, and where it is now."""
    files = {}
    for distribution in _needed(names):
        for file in distribution.files or ():
            strays = file.is_absolute() or not {"..", "__pycache__"}.isdisjoint(file.parts)
            if not strays and (source := Path(file.locate())).is_file():
                files[str(file)] = source
    # An editable install lists none of its files.
    listed = {place.partition("/")[0] for place in files}
    for top in map(_recipes.locate, set(names).difference(_LEFT_OUT)):
        if top.name not in listed:
            files |= {str(file.relative_to(top.parent)): file for file in files_in(top)}
    return files


def _link_or_copy(source: Path, destination: Path) -> None:
    mode = source.stat().st_mode
    if mode & stat.S_IROTH and bool(mode & stat.S_IXOTH) == bool(mode & stat.S_IXUSR):
        with suppress(OSError):  # It is on another file system, or another user's.
            destination.hardlink_to(source.resolve())
            return
    shutil.copy2(source, destination)


def _compile(folder: Path, checkpoint: Callable[[], None]) -> None:
    """A read-only folder cannot keep bytecode, so every command would compile PyTorch again."""
    line = [sys.executable, "-I", "-S", "-m", "compileall", "-qq", "-x", _NEVER_IMPORTED]
    line += ["--invalidation-mode", "unchecked-hash", "-s", ".", "-p", AT, os.curdir]
    with subprocess.Popen(line, cwd=folder, stderr=subprocess.DEVNULL) as compiler:
        try:
            while compiler.poll() is None:
                checkpoint()
                with suppress(subprocess.TimeoutExpired):
                    compiler.wait(0.25)
        finally:
            compiler.kill()
