"""The one interface to a sandbox back end."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from worldboard.limits import Limits
from worldboard.sandboxes._folders import BARE, Contents, Fittings, Folder, Mounted
from worldboard.sandboxes._settings import SandboxSettings


@dataclass(frozen=True)
class Image:
    """A root file system and its command, ready on this machine. Only its back end can use it."""

    id: str


@dataclass(frozen=True)
class Output:
    stream: Literal["stdout", "stderr"]
    data: bytes


@dataclass(frozen=True)
class Exit:
    """How a sandbox ended."""

    code: int | None
    """None if it was still running, and we stopped it."""
    out_of_memory: bool = False
    out_of_processes: bool = False
    presumed: bool = False
    """Only the exit code speaks for `out_of_memory`: the program may have killed itself."""


class Sandbox(ABC):
    """One running program, with no network, no privileges and nothing of the host."""

    @abstractmethod
    def write(self, data: bytes) -> None:
        """Queue bytes for stdin. Never blocks or fails: what cannot go now goes during `read`."""

    @abstractmethod
    def end_input(self) -> None:
        """Close stdin, once all that is queued has gone."""

    @property
    @abstractmethod
    def backlog(self) -> int:
        """The bytes that are queued for stdin, and have yet to go."""

    @abstractmethod
    def read(self, timeout: float) -> Output | None:
        """The next piece of output, or None after `timeout` seconds without any.

        Raises EOFError once the program has ended and all of its output has been read.
        """

    @abstractmethod
    def inspect(self) -> Exit:
        """Say what became of the program, for one that stopped answering. Call before `close`.

        Raises PlatformError if the fault is the host's, such as an engine that went away.
        """

    @abstractmethod
    def check(self) -> None:
        """Raises PlatformError if the host has failed its port."""

    @abstractmethod
    def kill(self) -> None:
        """Return only once every process has ended, so that none still writes to a folder."""

    @abstractmethod
    def close(self) -> None:
        """End every process and discard all that they wrote. Safe to repeat; never raises."""


class Backend(ABC):
    """Makes images and starts sandboxes. Threads and processes may share one's cache.

    Every method raises PlatformError when the host is at fault.
    """

    name: str
    settings: SandboxSettings

    @abstractmethod
    def runtime_image(self) -> Image:
        """Python, numpy and `worldboard.agent`. Made from this machine's own, once, and cached."""

    @abstractmethod
    def judge_image(self, packages: Sequence[str] = ()) -> Image:
        """The runtime image with the Worldboard library, and these top-level packages."""

    @abstractmethod
    def agent_image(
        self,
        digest: str,
        fetch: Callable[[], Path],
        limits: Limits,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> Image:
        """Make the upload with this SHA-256 runnable. `fetch` is called only if it is not cached.

        `checkpoint` is called about once a second, and may raise to stop a long build, or the
        wait for another process that is building the same upload.
        Raises SubmissionError, with the cause and the fix, when the upload is at fault.
        """

    @abstractmethod
    def workshop_image(
        self, packages: Sequence[str], checkpoint: Callable[[], None] = lambda: None
    ) -> tuple[Image, Sequence[Mounted]]:
        """The runtime image with more tools, and the mounts that give it these packages.

        Raises UnprovidedError if one is not installed.
        """

    @abstractmethod
    def digest(self, image: Image) -> str:
        """The SHA-256 of its files and its command."""

    @abstractmethod
    def make_folder(self, mib: int, files: Mapping[str, bytes]) -> Folder:
        """A folder in memory that sandboxes may write to, one after another, up to this size."""

    @abstractmethod
    def throwaway_folder(self, mib: int, contents: Contents) -> Folder:
        """Like `make_folder`, but it need last only as long as the first sandbox that has it."""

    @abstractmethod
    def shared_folder(
        self,
        name: str,
        fill: Callable[[Path], None],
        checkpoint: Callable[[], None] = lambda: None,
    ) -> Folder:
        """A folder to mount read-only. `fill` is called only if none of this name is cached."""

    @abstractmethod
    def discard(self, image: Image) -> None:
        """Delete an image that no sandbox is using. It is made again when next asked for."""

    @abstractmethod
    def start(
        self,
        image: Image,
        limits: Limits,
        command: Sequence[str] | None = None,
        *,
        disk: bool = False,
        fittings: Fittings = BARE,
    ) -> Sandbox:
        """Run the image's command, or `command`, under all limits but those on output and time.

        With `disk`, which is only for a judge's image, it may also write to /workspace.
        Raises SubmissionError when the image's own command cannot be started, and
        UnprovidedError when the limits grant GPUs that the host cannot.
        """

    @abstractmethod
    def check(self) -> None:
        """Raises PlatformError unless there is room on the disk, and a sandbox runs."""

    def has_gpus(self) -> bool:
        """Whether a sandbox could be granted one, as far as the host tells without a try."""
        return False

    @abstractmethod
    def halt(self) -> None:
        """From any thread: end every sandbox of this owner. What they then report means nothing."""

    @abstractmethod
    def collect(self, chosen: Callable[[str], bool] = lambda name: True) -> list[str]:
        """Remove what Worldboard made on this host and nobody has used for long, and name it."""

    @abstractmethod
    def sweep(self, abandoned: Callable[[str], bool]) -> int:
        """Remove the sandboxes and folders whose owner `abandoned` accepts. Count the former."""

    @abstractmethod
    def close(self) -> None:
        """Wait until all closed sandboxes are gone, and let go of the host."""
