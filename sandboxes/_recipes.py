"""What our own images hold. All of it comes from this machine, so no registry is needed.

Each recipe has a key that is quick to compute, and changes when its image would.
"""

import hashlib
import importlib.metadata
import importlib.util
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import worldboard
from worldboard.errors import PlatformError
from worldboard.sandboxes._confinement import USER_ID
from worldboard.sandboxes._layer import Layer, files_in, shared_libraries
from worldboard.sandboxes._unpacker.wire import MOUNT_POINTS, WORKSPACE

_PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
_STDLIB = Path(sysconfig.get_path("stdlib"))
SITE = f"usr/local/lib/{_STDLIB.name}/site-packages"
_LIBRARY = Path(worldboard.__file__).parent
_HERE = Path(__file__).parent
_RECIPE = ("_recipes.py", "_layer.py", "_rootfs.py", "_content_digest.py")

_NOT_FOR_JUDGE = ("/app", "/migrations", "/store", "/templates", "/worker", "/sandboxes")
_NOT_IN_STDLIB = (
    *("/site-packages", "/dist-packages", "/sitecustomize.py", "/EXTERNALLY-MANAGED"),
    *("/test", "/idlelib", "/tkinter", "/turtledemo", "/ensurepip", "/lib2to3", "/lib-dynload"),
    f"/{Path(sysconfig.get_config_var('LIBPL') or 'config').name}",
)
_UNUSED_EXTENSIONS = ("_test", "_tkinter", "_ctypes_test", "_xx", "xx", "nis.")
_TOOLS = (
    *("sh", "cat", "chmod", "cp", "cut", "dirname", "echo", "env", "false", "grep", "head", "id"),
    *("ln", "ls", "mkdir", "mv", "rm", "sed", "sleep", "tail", "touch", "tr", "true", "wc"),
)
# Now part of libc, but wheels that an agent brings still ask for them by name.
_LIBC_STUBS = ("libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1")
_ETC = {
    "passwd": f"root:x:0:0::/root:/bin/sh\nagent:x:{USER_ID}:{USER_ID}::/tmp:/bin/sh\n",
    "group": f"root:x:0:\nagent:x:{USER_ID}:\n",
    "hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}


def digest_of(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(os.fsencode(part) + b"\0")
    return digest.hexdigest()[:32]


@cache
def runtime_key() -> str:
    recipe = (_HERE / name for name in _RECIPE)
    return digest_of(
        sys.version,
        *_contents([_interpreter(), _LIBRARY / "agent.py", *recipe]),
        *_contents([locate("numpy") / "version.py"]),
    )


def runtime_layer() -> Layer:
    layer = Layer()
    for folder in (*MOUNT_POINTS, "root", "sbin"):
        layer.add_folder(folder)
    for name, text in _ETC.items():
        layer.add_file(f"etc/{name}", text.encode())
    layer.add_link("bin", "usr/bin")
    add_tools(layer, _TOOLS)
    _add_python(layer)
    _add_packages(layer, ["numpy"])
    layer.add_file(f"{SITE}/worldboard/__init__.py", b"")
    layer.add_file(f"{SITE}/worldboard/agent.py", _LIBRARY / "agent.py")
    for name in _LIBC_STUBS:
        if (stub := _libc().with_name(name)).exists():
            layer.add_file(f"{library_folder()}/{name}", stub)
    layer.add_libraries(library_folder())
    return layer


def judge_key(packages: Sequence[str]) -> str:
    others = (file for name in sorted({"pydantic", *packages}) for file in files_in(locate(name)))
    library = files_in(_LIBRARY, _NOT_FOR_JUDGE)
    return digest_of(runtime_key(), *_contents(library), *_stamps(others))


def judge_layer(packages: Sequence[str]) -> Layer:
    layer = Layer()
    layer.add_folder(WORKSPACE.lstrip("/"))
    layer.add_tree(f"{SITE}/worldboard", _LIBRARY, _NOT_FOR_JUDGE)
    _add_packages(layer, ["pydantic", *packages], present=("numpy", "worldboard"))
    for distribution in importlib.metadata.distributions(name="worldboard"):
        _add_metadata(layer, distribution)
    layer.add_libraries(library_folder())
    return layer


@cache
def unpacker_key() -> str:
    own = [
        *files_in(_HERE / "_unpacker"),
        *files_in(_LIBRARY / "_desktops"),
        _LIBRARY / "errors.py",
    ]
    return digest_of(runtime_key(), *_contents([*own, locate("zstandard") / "__init__.py"]))


def unpacker_layer() -> Layer:
    layer = Layer()
    layer.add_folder(WORKSPACE.lstrip("/"))
    layer.add_file(f"{SITE}/worldboard/errors.py", _LIBRARY / "errors.py")
    layer.add_tree(f"{SITE}/worldboard/_desktops", _LIBRARY / "_desktops")
    layer.add_file(f"{SITE}/worldboard/sandboxes/__init__.py", b"")
    layer.add_tree(f"{SITE}/worldboard/sandboxes/_unpacker", _HERE / "_unpacker")
    for file in files_in(locate("zstandard")):
        if "cffi" not in file.name:
            layer.add_file(f"{SITE}/zstandard/{file.name}", file)
    layer.add_libraries(library_folder())
    return layer


def add_tools(layer: Layer, tools: Iterable[str]) -> None:
    """Those that this machine has."""
    for tool in tools:
        if found := shutil.which(tool, path=os.defpath) or shutil.which(tool):
            layer.add_file(f"usr/bin/{tool}", Path(found))


def _add_python(layer: Layer) -> None:
    """Move Python to /usr/local. It finds its library by looking up from its own path."""
    layer.add_file(f"usr/local/bin/{_PYTHON}", _interpreter())
    for name in ("usr/local/bin/python", "usr/local/bin/python3", "usr/bin/python3"):
        layer.add_link(name, f"/usr/local/bin/{_PYTHON}")
    stdlib = f"usr/local/{sys.platlibdir}/{_STDLIB.name}"
    layer.add_tree(stdlib, _STDLIB, _NOT_IN_STDLIB)
    layer.add_folder(f"{stdlib}/lib-dynload")
    for extension in sorted(_STDLIB.glob("lib-dynload/*.so")):
        if not extension.name.startswith(_UNUSED_EXTENSIONS):
            layer.add_file(f"{stdlib}/lib-dynload/{extension.name}", extension)
    layer.add_link(SITE.replace("site-", "dist-"), "site-packages")  # Debian's name for it.
    for library in shared_libraries([_interpreter()]).values():
        if library.name.startswith("libpython"):  # Standalone builds look only in ../lib.
            layer.add_link(f"usr/local/lib/{library.name}", f"/{library_folder()}/{library.name}")


def _add_packages(layer: Layer, names: Sequence[str], present: Collection[str] = ()) -> None:
    """Add these top-level packages, and those of every distribution that they need."""
    providers = dict(importlib.metadata.packages_distributions())
    # An editable install need not list its packages, and the judge finds a track by its metadata.
    for entry in importlib.metadata.entry_points(group="worldboard.tracks"):
        if entry.dist is not None:
            providers.setdefault(entry.module.partition(".")[0], [entry.dist.name])
    ahead, seen = list(names), set(present)
    while ahead:
        name = ahead.pop()
        if name in seen:
            continue
        seen.add(name)
        source = locate(name)
        layer.add_tree(f"{SITE}/{source.name}", source, ("tests",) if name == "numpy" else ())
        for distribution in map(importlib.metadata.distribution, providers.get(name, [])):
            _add_metadata(layer, distribution)
            for file in distribution.files or []:
                if file.parts[0].endswith(".libs"):  # Where a wheel keeps its own libraries.
                    layer.add_file(f"{SITE}/{file}", Path(file.locate()))
            needed = {
                canonical(line) for line in distribution.requires or [] if "extra ==" not in line
            }
            ahead += [
                package
                for package, owners in providers.items()
                if needed.intersection(map(canonical, owners))
                and package.isidentifier()
                and package != "__pycache__"
                and importlib.util.find_spec(package)
            ]


def _add_metadata(layer: Layer, distribution: importlib.metadata.Distribution) -> None:
    folder = f"{SITE}/{canonical(distribution.name)}-{distribution.version}.dist-info"
    for name in ("METADATA", "entry_points.txt"):
        if text := distribution.read_text(name):
            layer.add_file(f"{folder}/{name}", text.encode())


def canonical(requirement: str) -> str:
    return re.sub(r"[-_.]+", "_", re.split(r"[^\w.-]", requirement)[0]).lower()


def locate(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    if not places or not (place := next(iter(places))):
        raise PlatformError(f"A sandbox needs the Python package {package}. Install it here.")
    return Path(place)


def _interpreter() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


@cache
def _libc() -> Path:
    for name, path in shared_libraries([_interpreter()]).items():
        if name.startswith("libc."):
            return path
    raise PlatformError(f"{_interpreter()} is statically linked. Use another build of Python.")


def library_folder() -> str:
    return str(_libc().parent).lstrip("/")


def _contents(files: Iterable[Path]) -> Iterator[str | bytes]:
    for file in files:
        yield from (file.parent.name, file.name, file.read_bytes())


def _stamps(files: Iterable[Path]) -> Iterator[str]:
    for file in files:
        status = file.stat()
        yield f"{file} {status.st_size} {status.st_mtime_ns}"
