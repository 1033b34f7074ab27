"""Folders and commands that a judge orders beside the agent, each command in a fresh sandbox."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from worldboard.limits import Limits

Stop = Literal["time", "memory", "processes", "output", "disk"]


@dataclass(frozen=True)
class Mount:
    folder: str
    at: str
    """One of /workspace, /data and /model."""
    writable: bool = False


@dataclass(frozen=True)
class Command:
    argv: Sequence[str]
    """With a NUL, or past 120 KiB, it fails with the code 126."""
    limits: Limits
    """Its `episode_seconds` is the command's time, and `output_mib` the most that it may print."""
    mounts: Sequence[Mount] = ()
    directory: str = "/"
    stdin: bytes = b""
    packages: Sequence[str] = ()
    """What it may import beyond numpy, by top-level name, such as "torch"."""
    keep_bytes: int | None = None
    """If given, only so much of each stream comes back: its start and its end."""


@dataclass(frozen=True)
class Ran:
    code: int | None
    """None if it was stopped."""
    stopped: Stop | None
    seconds: float
    """By the worker's clock, which the command cannot touch."""
    stdout: bytes
    stderr: bytes


class Workshop(Protocol):
    """Folders last for one episode. A replay runs nothing, and reads each `Ran` from the record."""

    def make(self, folder: str, mib: int, files: Mapping[str, bytes]) -> None:
        """A folder of at most `mib`, which starts with these files.

        It is in memory, and what a command adds to it counts as that command's memory.
        """

    def provide(self, folder: str) -> None:
        """A read-only folder that `Track.provide` fills under this name, once for each worker."""

    def remove(self, folder: str) -> None: ...

    def run(self, command: Command) -> Ran:
        """No process outlives the command, and only its writable mounts keep what it wrote."""
