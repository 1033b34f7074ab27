"""One bubblewrap process, and the thread that starts, watches and ends it."""

import errno
import json
import os
import select
import subprocess
import tempfile
import threading
import time
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Literal

from worldboard.errors import PlatformError, SubmissionError
from worldboard.sandboxes import _bubblewrap_command, _seccomp
from worldboard.sandboxes._backend import Exit, Output
from worldboard.sandboxes._bubblewrap_command import Layout
from worldboard.sandboxes._bubblewrap_port import BubblewrapPort
from worldboard.sandboxes._host_tools import is_root
from worldboard.sandboxes._piped import PIECE_BYTES, PipedSandbox
from worldboard.sandboxes._rootfs import as_tar, read_folder
from worldboard.sandboxes._watchdog import INTERVAL_SECONDS, Watchdog
from worldboard.sandboxes._work_folder import WorkFolder

_SET_UP_SECONDS = 30


class BubblewrapSandbox(PipedSandbox):
    _process: "subprocess.Popen[bytes]"
    _watchdog: Watchdog

    def __init__(self, layout: Layout, work: WorkFolder) -> None:
        """Takes over `work`, and removes it in the end."""
        super().__init__()
        self._root = layout.root
        self._port: BubblewrapPort | None = None
        self._work = work
        self._closing = threading.Event()
        self._fault: BaseException | None = None
        self._outputs: dict[Literal["stdout", "stderr"], IO[bytes]] = {}
        started: Future[None] = Future()
        # --die-with-parent follows the thread that started the process, so it needs its own.
        self._keeper = threading.Thread(target=self._keep, args=[layout, started], daemon=True)
        self._keeper.start()
        try:
            started.result()
        except BaseException:
            self._closing.set()
            raise

    def inspect(self) -> Exit:
        self.check()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(10 if self._ended else 0)
        code = self._process.returncode
        # bubblewrap reports its program's signal as a code over 128, so this one was its own.
        if self._fault or (code is not None and code < 0):
            raise PlatformError(f"A sandbox was stopped from outside: {self._fault or code}.")
        return self._exit(code, self._watchdog.out_of_memory, self._watchdog.out_of_processes)

    def check(self) -> None:
        if self._port and self._port.fault:
            raise PlatformError(f"A sandbox's port failed: {self._port.fault}.")

    def kill(self) -> None:
        self.close()
        self._keeper.join()

    def close(self) -> None:
        self._ended = True
        self._outputs = {}
        self._closing.set()
        self.pins.close()

    def halt(self) -> None:
        """For another thread than its user's, which must still close it."""
        self._fault = self._fault or PlatformError("its job was stopped")

    @property
    def is_gone(self) -> bool:
        return not self._keeper.is_alive()

    def await_removal(self) -> None:
        if self._closing.is_set():
            self._keeper.join()

    def written_bytes(self) -> int:
        self._open_up()
        listing = subprocess.run(["du", "-sB1", self._root], capture_output=True).stdout
        return int(listing.split()[0]) if listing else 0

    def export(self) -> Generator[bytes, None, None]:
        self._open_up()
        try:
            yield from as_tar(read_folder(self._root))
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            raise SubmissionError("The build made a path that is too long. Shorten it.") from None

    def _open_up(self) -> None:
        """Undo a build step's chmod, which could hide its files from us."""
        if not is_root():
            subprocess.run(_bubblewrap_command.opening_up(self._root), capture_output=True)

    def _keep(self, layout: Layout, started: Future[None]) -> None:
        with ExitStack() as cleanup:
            cleanup.callback(self._work.remove)
            try:
                self._start(layout, cleanup)
            except BaseException as error:
                started.set_exception(error)
                return
            started.set_result(None)
            try:
                while not self._closing.wait(INTERVAL_SECONDS) and self._process.poll() is None:
                    if self._fault:
                        break
                    self._watchdog.check()
            except Exception as error:  # It must not run on unwatched.
                self._fault = error
            self._watchdog.kill()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(10)
            deadline = time.monotonic() + _SET_UP_SECONDS
            while not self._watchdog.has_ended() and time.monotonic() < deadline:
                time.sleep(0.001)
            self._closing.wait()

    def _start(self, layout: Layout, cleanup: ExitStack) -> None:
        with ExitStack() as theirs:
            info, info_end = _pipe(cleanup, theirs)
            gate_end, gate = _pipe(theirs, cleanup)
            rules_end, rules = _pipe(theirs, theirs)
            with rules:
                rules.write(_seccomp.program())
            ends = {"--info-fd": info_end, "--block-fd": gate_end, "--seccomp": rules_end}
            pipes = {name: end.fileno() for name, end in ends.items()}
            # An image's variables may be more than a pipe holds.
            options = theirs.enter_context(tempfile.TemporaryFile(dir=self._work.path))
            options.write(_bubblewrap_command.options(layout, pipes))
            options.seek(0)
            line = _bubblewrap_command.command_line(layout, options.fileno())
            self._process = process = subprocess.Popen(
                line,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                pass_fds=[options.fileno(), *pipes.values()],
                env={},
                cwd="/",
                start_new_session=True,
            )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        assert process.stdin and process.stdout and process.stderr
        self._stdin = process.stdin
        self._outputs = {"stdout": process.stdout, "stderr": process.stderr}
        for pipe in (process.stdin, process.stdout, process.stderr):
            os.set_blocking(pipe.fileno(), False)
            _bubblewrap_command.hand_over_pipe(pipe.fileno())
        init = self._await_set_up(info)
        self._watchdog = Watchdog(init, layout.limits, _bubblewrap_command.memory_folders(layout))
        cleanup.callback(self._watchdog.close)
        cleanup.callback(self._watchdog.kill)
        self._work.record(process.pid, init)
        _bubblewrap_command.set_limits(init, layout.limits)
        if layout.fittings.admit:
            self._port = BubblewrapPort(init, layout.fittings.admit)
            cleanup.callback(self._port.close)
        with suppress(OSError):  # If the host runs short of memory, this goes first.
            Path(f"/proc/{init}/oom_score_adj").write_text("1000")
        gate.write(b"\n")

    def _await_set_up(self, info: IO[bytes]) -> int:
        """The id of the sandbox's first process, once that has moved into its root."""
        deadline = time.monotonic() + _SET_UP_SECONDS
        report = b""
        while b"}" not in report and (more := info.read(4096)):
            report += more
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, ValueError):
                init: int = json.loads(report)["child-pid"]
                if self._root.samefile(f"/proc/{init}/root"):
                    return init
            time.sleep(0.001)
        complaint = (self._outputs["stderr"].read(2000) or b"").decode(errors="replace")
        raise PlatformError(f"bubblewrap could not make a sandbox: {complaint.strip()}")

    def _send(self, data: bytes) -> int:
        if self._ended or self._stdin.closed:
            raise BrokenPipeError
        return self._stdin.write(data) or 0

    def _close_input(self) -> None:
        self._stdin.close()

    def _receive(self) -> Output | None:
        for stream, pipe in list(self._outputs.items()):
            data = pipe.read(PIECE_BYTES)
            if data is not None:
                del self._outputs[stream]
            if data:
                self._outputs[stream] = pipe  # Last in turn, so a flood cannot hide the other.
                return Output(stream, data)
        self._ended = not self._outputs
        return None

    def _events(self, writing: bool) -> dict[int, int]:
        events = {pipe.fileno(): select.POLLIN for pipe in self._outputs.values()}
        return events | ({self._stdin.fileno(): select.POLLOUT} if writing else {})


def _pipe(reader_owner: ExitStack, writer_owner: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    reader, writer = os.pipe()
    return (
        reader_owner.enter_context(os.fdopen(reader, "rb", buffering=0)),
        writer_owner.enter_context(os.fdopen(writer, "wb", buffering=0)),
    )
