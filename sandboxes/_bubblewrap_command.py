"""The command line that makes a bubblewrap sandbox."""

import os
import platform
import re
import resource
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from worldboard.errors import PlatformError
from worldboard.limits import MIB, Limits
from worldboard.sandboxes import _confinement, _seccomp
from worldboard.sandboxes._bubblewrap_folders import MemoryFolder
from worldboard.sandboxes._confinement import USER_ID, Access, for_host
from worldboard.sandboxes._folders import BARE, Fittings, HostFolder
from worldboard.sandboxes._host_tools import is_root, tool
from worldboard.sandboxes._unpacker.wire import Launch

_OLDEST = (0, 8)
_OLDEST_KERNEL = (5, 14)  # The first to count processes for each user namespace.
_STAGE = "/sys"  # Covered in a private view only. It always exists, and holds nothing of ours.
_INSTALL = "sudo apt-get install bubblewrap util-linux"
_NAMESPACES = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--hostname", _confinement.HOSTNAME),
)


def check_host() -> None:
    """Raises PlatformError, with the fix, unless bubblewrap can keep our promises here."""
    for needed in ("bwrap", "nsenter", "prlimit", "setpriv", "unshare"):
        if not shutil.which(needed):
            name = (
                "bubblewrap" if needed == "bwrap" else f"{needed}, which bubblewrap's limits need,"
            )
            raise PlatformError(f"{name} is not installed. Install it: {_INSTALL}")
    if _version(platform.release()) < _OLDEST_KERNEL or not _seccomp.is_supported():
        raise PlatformError("bubblewrap needs Linux 5.14 or later, on x86-64 or arm64. Use Docker.")
    version = subprocess.run([tool("bwrap"), "--version"], capture_output=True, text=True).stdout
    if _version(version) < _OLDEST:
        raise PlatformError(f"{version.strip()} is too old. Install 0.8 or later, or use Docker.")
    trial = [tool("bwrap"), *_NAMESPACES, "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    result = subprocess.run([*_demotion([]), *trial], capture_output=True, text=True, cwd="/")
    if result.returncode:
        raise PlatformError(
            f"bubblewrap cannot make a sandbox here ({result.stderr.strip()}). It needs "
            "unprivileged user namespaces. On Ubuntu 24.04 and later, allow them with: "
            "sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
        )


@dataclass(frozen=True)
class Layout:
    """All that makes one sandbox."""

    root: Path
    launch: Launch
    limits: Limits
    access: Access
    fittings: Fittings = BARE


def command_line(layout: Layout, options_file: int) -> list[str]:
    """The sandbox can read this line in /proc, so `options` come in an open file."""
    folders = (mount.folder for mount in layout.fittings.mounts)
    entrances = (each.namespace.entrance() for each in folders if isinstance(each, MemoryFolder))
    line = [*next(entrances, []), *_demotion(_sources(layout)), tool("bwrap")]
    return [*line, "--args", str(options_file), "--", *map(for_host, layout.launch.command)]


def options(layout: Layout, pipes: Mapping[str, int]) -> bytes:
    launch, limits, access = layout.launch, layout.limits, layout.access
    sources = enumerate(_sources(layout))
    root, *paths = (_staged(number) if is_root() else str(path) for number, path in sources)
    words = [*_NAMESPACES, *(word for name, pipe in pipes.items() for word in (name, str(pipe)))]
    words += ["--uid", str(access.user_id), "--gid", str(access.user_id)]
    words += ["--bind" if access is Access.ROOT else "--ro-bind", root, "/"]
    words += ["--proc", "/proc", "--dev", "/dev"]
    sizes = {"/dev/shm": _confinement.shared_memory_bytes(limits), "/tmp": limits.scratch_mib * MIB}
    for folder in _scratch(access):
        words += ["--perms", "1777", "--size", str(sizes[folder]), "--tmpfs", folder]
    words += ["--remount-ro", "/dev", "--chdir", for_host(launch.folder)]
    for mount, path in zip(layout.fittings.mounts, paths, strict=True):
        words += ["--bind" if mount.writable else "--ro-bind", path, mount.at]
    ours = _confinement.environment(limits) | dict(layout.fittings.environment)
    for name, value in (launch.environment | ours).items():
        words += ["--setenv", for_host(name), for_host(value)]
    if any("\0" in word for word in words):  # What follows it would be taken for an option.
        raise PlatformError("A sandbox's folder or environment holds a NUL.")
    return b"".join(os.fsencode(word) + b"\0" for word in words)


def memory_folders(layout: Layout) -> tuple[str, ...]:
    written = (mount for mount in layout.fittings.mounts if mount.writable)
    kept = (mount.at for mount in written if isinstance(mount.folder, MemoryFolder))
    return (*_scratch(layout.access), *kept)


def set_limits(init: int, limits: Limits) -> None:
    """From outside and late: a process limit set earlier would count all of the user's own."""
    values = {
        "nproc": limits.processes,
        "nofile": _confinement.OPEN_FILES,
        "core": 0,
        # Only a backstop for a stalled watchdog. It counts reserved memory, so it must be loose.
        "data": (4 * limits.memory_mib + 16 * limits.processes + 4096) * MIB,
    }
    # Even root may lack the capability to limit another user's process.
    user: dict[str, Any] = {"user": USER_ID, "group": USER_ID} if is_root() else {}
    arguments = [f"--{name}={_within_ours(name, value)}" for name, value in values.items()]
    line = [tool("prlimit"), f"--pid={init}", *arguments]
    result = subprocess.run(line, capture_output=True, text=True, cwd="/", **user)
    if result.returncode:
        raise PlatformError(f"A sandbox's limits could not be set: {result.stderr.strip()}")


def hand_over(folder: Path) -> None:
    """Let a sandbox write to everything in `folder`."""
    if is_root():
        subprocess.run(["chown", "-RhP", f"{USER_ID}:{USER_ID}", folder], check=True)


def hand_over_pipe(pipe: int) -> None:
    """Let a sandbox open this pipe by a name, such as /dev/stderr. Only its owner may."""
    if is_root():
        os.fchown(pipe, USER_ID, USER_ID)


def opening_up(folder: Path) -> list[str]:
    """Makes `folder` readable. All else is read-only, since a running step can swap in a link."""
    mounts = ["--ro-bind", "/", "/", "--bind", str(folder), str(folder)]
    return [tool("bwrap"), *_NAMESPACES, *mounts, "chmod", "-R", "u+rwX", str(folder)]


def _scratch(access: Access) -> tuple[str, ...]:
    return ("/dev/shm",) if access is Access.ROOT else ("/dev/shm", "/tmp")


def _sources(layout: Layout) -> list[Path]:
    sources = [layout.root]
    for mount in layout.fittings.mounts:
        assert isinstance(mount.folder, HostFolder | MemoryFolder)
        sources.append(mount.folder.path)
    return sources


def _within_ours(name: str, value: int) -> int:
    _, ours = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))
    return value if ours == resource.RLIM_INFINITY else min(value, ours)


def _demotion(folders: Sequence[Path]) -> list[str]:
    """A sandbox that root makes is root to the kernel, and exempt from the process limit.

    So root hands over to another user, after mounting the folders where that user can reach them.
    """
    if not is_root():
        return []
    mount = [tool("mount"), "--no-mtab"]
    steps = [[*mount, "-t", "tmpfs", "-o", "mode=755", "stage", _STAGE]]
    for number, folder in enumerate(folders):
        steps.append([*mount, "-o", "bind,X-mount.mkdir", str(folder), _staged(number)])
    # Each program replaces the last: a parent of another user could not pass its death on.
    script = " && ".join([*map(shlex.join, steps), 'exec "$@"'])
    demote = [tool("setpriv"), f"--reuid={USER_ID}", f"--regid={USER_ID}", "--clear-groups"]
    return [tool("unshare"), "--mount", "/bin/sh", "-c", script, "sh", *demote]


def _staged(number: int) -> str:
    return f"{_STAGE}/{number}"


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)[:2]))
