"""The worker's end of one episode's workshop. It keeps the folders, and runs the commands."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial

from worldboard.judge import orders
from worldboard.limits import MIB
from worldboard.sandboxes._backend import Backend, Exit, Sandbox
from worldboard.sandboxes._folders import Fittings, Folder, Mounted
from worldboard.sandboxes.relay._clock import POLL_SECONDS, Stopwatch
from worldboard.sandboxes.relay._log import Log
from worldboard.tracks import Manifest, get_track
from worldboard.workshop import Command, Ran, Stop

_PLACES = ("/workspace", "/data", "/model")
# A folder that an earlier command has locked then fails the command, and not the sandbox's start.
_IN_DIRECTORY = ("/bin/sh", "-c", 'cd "$1" && shift && exec "$@"', "sh")
_FULL = b"No space left on device"
_LAST_WORDS = 4096
_LONGEST_LINE = 120 * 1024  # Linux takes 128 KiB for one argument.
_CANNOT_EXECUTE = 126


class WorkshopEnd:
    """A `Workshop`. Raises PlatformError, or ValueError for an order that is a track's mistake."""

    def __init__(
        self, backend: Backend, manifest: Manifest, checkpoint: Callable[[], None]
    ) -> None:
        self._backend = backend
        self._manifest = manifest
        self._checkpoint = checkpoint
        self._folders: dict[str, Folder] = {}
        self._provided: set[str] = set()

    def carry_out(self, payload: bytes) -> bytes:
        match orders.unpack(payload):
            case orders.Make(folder, mib, files):
                self.make(folder, mib, files)
            case orders.Provide(folder):
                self.provide(folder)
            case orders.Remove(folder):
                self.remove(folder)
            case Command() as command:
                return orders.pack_ran(self.run(command))
        return b""

    def make(self, folder: str, mib: int, files: Mapping[str, bytes]) -> None:
        if mib < 1:  # To the kernel, a size of 0 is no limit.
            raise ValueError(f"The folder {folder!r} needs a size of at least 1 MiB.")
        self.remove(folder)
        self._folders[folder] = self._backend.make_folder(mib, files)

    def provide(self, folder: str) -> None:
        self.remove(folder)
        track = get_track(self._manifest.track)
        self._folders[folder] = self._backend.shared_folder(
            f"{track.name} {track.scorer_version} {folder}",
            partial(track.provide, folder, self._manifest.rules),
            self._checkpoint,
        )
        self._provided.add(folder)

    def remove(self, folder: str) -> None:
        self._provided.discard(folder)
        if folder in self._folders:
            self._folders.pop(folder).close()

    def run(self, command: Command) -> Ran:
        mounts = self._mounts(command)
        if objection := _objection(command.argv):
            return Ran(_CANNOT_EXECUTE, None, 0.0, b"", f"{objection}\n".encode())
        image, packages = self._backend.workshop_image(command.packages, self._checkpoint)
        line = [*_IN_DIRECTORY, command.directory, *command.argv]
        fittings = Fittings([*mounts, *packages])
        with closing(
            self._backend.start(image, command.limits, line, fittings=fittings)
        ) as sandbox:
            ran = self._watch(sandbox, command)
            sandbox.kill()
        for mount in mounts:
            mount.folder.check()
        return ran

    def close(self) -> None:
        for folder in list(self._folders):
            self.remove(folder)

    def _mounts(self, command: Command) -> list[Mounted]:
        for mount in command.mounts:
            if mount.folder not in self._folders:
                raise ValueError(f"No folder {mount.folder!r} was made or provided.")
            if mount.at not in _PLACES:
                raise ValueError(f"A folder goes at one of {', '.join(_PLACES)}, not {mount.at}.")
            if mount.writable and mount.folder in self._provided:
                raise ValueError(f"The provided folder {mount.folder!r} is read-only.")
        return [
            Mounted(self._folders[each.folder], each.at, each.writable) for each in command.mounts
        ]

    def _watch(self, sandbox: Sandbox, command: Command) -> Ran:
        allowed, room = command.limits.episode_seconds, command.limits.output_mib * MIB
        kept = room if command.keep_bytes is None else command.keep_bytes
        streams = {"stdout": Log(kept), "stderr": Log(kept)}
        seconds, stopwatch, last_words, ended = 0.0, Stopwatch(), b"", False
        sandbox.write(command.stdin)
        sandbox.end_input()
        while not ended and seconds < allowed and room >= 0:
            self._checkpoint()
            try:
                if output := sandbox.read(min(allowed - seconds, POLL_SECONDS)):
                    streams[output.stream].write(output.data[:room])
                    room -= len(output.data)
                    last_words = (last_words + output.data)[-_LAST_WORDS:]
            except EOFError:
                ended = True
            seconds += stopwatch.lap()
        exit = sandbox.inspect()
        stopped = "output" if room < 0 else _why_stopped(exit, last_words) if ended else "time"
        code = None if stopped else exit.code
        return Ran(code, stopped, round(seconds, 3), *map(bytes, streams.values()))


def _objection(argv: Sequence[str]) -> str | None:
    """The words may be the agent's, so what no sandbox can start with must not be our fault."""
    if any("\0" in word for word in argv):
        return "A command cannot hold a NUL character. Leave it out."
    if sum(len(word.encode()) + 1 for word in argv) > _LONGEST_LINE:
        return f"A command is at most {_LONGEST_LINE // 1024} KiB long. Put the text in a file."
    return None


def _why_stopped(exit: Exit, last_words: bytes) -> Stop | None:
    if exit.code == 0:
        return None
    # 137 is also what `timeout -s KILL` gives, so a presumption is not enough here.
    if exit.out_of_memory and not exit.presumed:
        return "memory"
    if exit.out_of_processes:
        return "processes"
    return "disk" if _FULL in last_words else None
