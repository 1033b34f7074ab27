"""How an image is started, and what its files must be like for that to work."""

import os
import platform
import posixpath
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from worldboard.errors import SubmissionError
from worldboard.sandboxes._unpacker.storage import MIB, Blob, keep
from worldboard.sandboxes._unpacker.tree import File, Folder, show, split
from worldboard.sandboxes._unpacker.wire import DEFAULT_PATH, MOUNT_POINTS, Launch

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64", "armv7l": "arm", "i686": "386"}
_ELF_HEADER = struct.Struct("<32xQ14xHH")
_ELF_SEGMENT = struct.Struct("<I4xQ")
_ELF_INTERPRETER = 3


def platform_of(machine: str) -> str:
    """As Docker names it."""
    return f"linux/{_ARCHITECTURES.get(machine, machine)}"


PLATFORM = platform_of(platform.machine())
_HOSTS = b"127.0.0.1 localhost sandbox\n::1 localhost\n"


@dataclass
class Config:
    """The parts of an image's configuration that matter. VOLUME and HEALTHCHECK do not."""

    entrypoint: tuple[str, ...] = ()
    cmd: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=lambda: {"PATH": DEFAULT_PATH})
    folder: str = "/"
    user: str = ""
    shell: tuple[str, ...] = ("/bin/sh", "-c")

    @classmethod
    def from_oci(cls, fields: dict[str, Any]) -> "Config":
        """Raises TypeError for a field of the wrong shape."""
        config = cls(_strings(fields.get("Entrypoint")), _strings(fields.get("Cmd")))
        for variable in _strings(fields.get("Env")):
            name, _, value = variable.partition("=")
            config.environment[name] = value
        config.folder = posixpath.join("/", fields.get("WorkingDir") or "")
        config.user = str(fields.get("User") or "")
        config.shell = _strings(fields.get("Shell")) or config.shell
        return config


def make_mountable(root: Folder) -> None:
    """Clear the places where a back end mounts things, so that no link can redirect a mount."""
    for name in MOUNT_POINTS:
        if name != "tmp" or not isinstance(root.children.get(name), Folder):
            root.children[name] = Folder()
    root.children.pop(".dockerenv", None)
    etc = root.make_folder(["etc"]).children
    etc["hosts"] = File(keep([_HOSTS]))
    etc["hostname"] = etc["resolv.conf"] = File(keep([]))
    etc.pop("mtab", None)
    for accounts in ("passwd", "group"):  # Docker reads these, and will not start if it cannot.
        if not isinstance(root.find(["etc", accounts]), File):
            etc.pop(accounts, None)
    root.make_folder(["sbin"]).children.pop("docker-init", None)


def finish(root: Folder, config: Config) -> Launch:
    """Ready `root` for episodes. Raises SubmissionError if its command could not start."""
    command = config.entrypoint + config.cmd
    if command[:1] == ("",):  # ENTRYPOINT [""] clears the base image's.
        command = command[1:]
    if not command:
        raise SubmissionError(
            "The image has no command. End its Dockerfile with one, such as "
            'CMD ["python", "agent.py"].'
        )
    make_mountable(root)
    for word in " ".join(command).split():
        path = root.resolve(split(posixpath.join(config.folder, word)))
        if path[:1] == ("tmp",) and isinstance(root.find(path), File):
            raise SubmissionError(
                f"The command needs {show(['', *path])}, but each episode starts with an empty "
                "/tmp. Put the agent somewhere else, such as /app."
            )
    root.children["tmp"] = Folder()
    folder = root.resolve(split(config.folder))
    if folder and folder[0] in MOUNT_POINTS:
        folder = ("tmp",)
    root.make_folder(folder)
    check_program(root, config, command[0])
    environment = {"HOME": "/tmp", **_user_packages(root, config.user), **config.environment}
    return Launch(command, environment, "/" + "/".join(folder))


def check_program(root: Folder, config: Config, name: str) -> None:
    program = _find_program(root, config, name)
    if program is None:
        raise SubmissionError(
            f"The image has no program {show([name])} to run. Copy it in, or correct the "
            'command: each word is its own string, as in ["python", "agent.py"].'
        )
    if not program.executable:
        raise SubmissionError(
            f"The image's program {show([name])} is not executable. Use `chmod +x` on it, copy it "
            "with `COPY --chmod=755`, or name its interpreter, as in "
            'CMD ["python", "agent.py"].'
        )
    for loader in _loaders(program.content):
        if not isinstance(root.find(split(loader)), File):
            raise SubmissionError(
                f"The program {show([name])} needs {show([loader])}, which the image lacks. "
                f"Link it statically for {PLATFORM}, or use a base image that has its libraries."
            )
    first_line = program.content.read(256).partition(b"\n")[0].decode(errors="replace")
    if first_line.startswith("\ufeff#!"):
        raise SubmissionError(
            f"The script {show([name])} starts with a byte-order mark, so Linux cannot start it. "
            "Save it as UTF-8 without one."
        )
    if first_line.startswith("#!"):
        if first_line.endswith("\r"):
            raise SubmissionError(
                f"The script {show([name])} has Windows line endings, so Linux cannot start it. "
                "Save it with LF endings."
            )
        for interpreter in first_line[2:].split()[:1]:
            if _find_program(root, config, interpreter) is None:
                raise SubmissionError(
                    f"The script {show([name])} needs {show([interpreter])}, which the image "
                    "lacks. Correct its first line."
                )


def _loaders(program: Blob) -> Iterator[str]:
    """The dynamic loader that a 64-bit ELF file names, if it does."""
    header = program.read(_ELF_HEADER.size)
    if len(header) < _ELF_HEADER.size or not header.startswith(b"\x7fELF\x02\x01"):
        return
    table, entry_size, entries = _ELF_HEADER.unpack(header)
    for start in range(table, min(table + entries * entry_size, program.size), entry_size or 1):
        segment = program.read(_ELF_SEGMENT.size, start).ljust(_ELF_SEGMENT.size, b"\0")
        kind, offset = _ELF_SEGMENT.unpack(segment)
        if kind == _ELF_INTERPRETER and offset < program.size:
            yield os.fsdecode(program.read(256, offset).partition(b"\0")[0])


def _find_program(root: Folder, config: Config, name: str) -> File | None:
    folders = [""] if "/" in name else config.environment["PATH"].split(":")
    found = (root.find(split(posixpath.join(config.folder, folder, name))) for folder in folders)
    files = [node for node in found if isinstance(node, File)]
    return max(files, key=lambda file: file.executable, default=None)


def _user_packages(root: Folder, user: str) -> dict[str, str]:
    """Keep `pip install --user` working, though the agent runs as another user."""
    passwd = root.find(["etc", "passwd"])
    lines = passwd.content.read(MIB).decode(errors="replace") if isinstance(passwd, File) else ""
    for account in (line.split(":") for line in lines.splitlines()):
        if len(account) > 5 and (user.partition(":")[0] or "root") in (account[0], account[2]):
            base = f"{account[5]}/.local"
            return {"PYTHONUSERBASE": base} if root.find(split(base)) else {}
    return {}


def _strings(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    if isinstance(value, str):
        return (value,)
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise TypeError("expected a list of strings")
    return tuple(value)
