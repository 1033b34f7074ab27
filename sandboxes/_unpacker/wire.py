"""What the unpacker and the worker say to each other.

The unpacker asks, one JSON line at a time. The worker only ever answers a `read`, with a piece of
the present stream: a length, then the bytes. An empty piece ends the stream. The first stream is
the upload.

After `Step` and `Result` come the files: a line for each `Entry`, parents first and followed by
its content, then an empty line.
"""

import struct
from dataclasses import dataclass, field
from typing import Literal

LENGTH = struct.Struct(">I")
WORKSPACE = "/workspace"
AGENT_FOLDER = "agent"
RUNTIME = "worldboard-runtime"
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
MOUNT_POINTS = ("dev", "proc", "sys", "tmp")
MAX_PATH_BYTES = 2048
MAX_NAME_BYTES = 255
MAX_LINE_BYTES = 1024 * 1024


def is_agent(name: str) -> bool:
    return _as_meant(name) == "agent.py"


def is_dockerfile(name: str) -> bool:
    return _as_meant(name) in ("dockerfile", "containerfile")


def _as_meant(name: str) -> str:
    """Windows and macOS do not mind letter case. Notepad adds .txt, which Windows then hides."""
    return name.lower().removesuffix(".txt")


@dataclass(frozen=True)
class Entry:
    """One name in a root file system. All may read it, and there are no owners or devices."""

    path: str
    kind: Literal["folder", "file", "symlink", "hardlink"]
    size: int = 0
    executable: bool = False
    target: str = ""
    modified: int = 0
    """Kept because Python ignores a compiled file whose source has another time."""


@dataclass(frozen=True)
class Launch:
    """All that we keep of an image's configuration."""

    command: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    folder: str = "/"


@dataclass(frozen=True)
class Read:
    type: Literal["read"] = "read"


@dataclass(frozen=True)
class Base:
    """Asks for two streams: this image's configuration as JSON, then its files as a tar."""

    reference: str
    place: str
    type: Literal["base"] = "base"


@dataclass(frozen=True)
class Step:
    """Asks to run a build step on the files that follow, and for a tar of what it leaves."""

    launch: Launch
    place: str
    type: Literal["step"] = "step"


@dataclass(frozen=True)
class Result:
    launch: Launch
    on_runtime: bool
    """The files go on top of the runtime image, and all are in AGENT_FOLDER."""
    type: Literal["result"] = "result"


@dataclass(frozen=True)
class Refusal:
    reason: str
    type: Literal["refusal"] = "refusal"


Request = Read | Base | Step | Result | Refusal
