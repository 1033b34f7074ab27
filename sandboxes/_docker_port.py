"""A companion container with no network, which listens on a loopback that a sandbox then shares."""

import inspect
import select
import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from worldboard.errors import PlatformError
from worldboard.limits import Limits
from worldboard.sandboxes import _multiplexer
from worldboard.sandboxes._backend import Image
from worldboard.sandboxes._confinement import Access
from worldboard.sandboxes._docker_sandbox import DockerSandbox, container_config
from worldboard.sandboxes._multiplexer import Multiplexer
from worldboard.sandboxes._port import ADDRESS, MOST_CONNECTIONS

if TYPE_CHECKING:
    from worldboard.sandboxes._docker import DockerBackend

_LIMITS = Limits(memory_mib=256, processes=16, scratch_mib=1)
_START_SECONDS = 60


def run_with_port(
    backend: "DockerBackend",
    image: Image,
    config: dict[str, Any],
    limits: Limits,
    admit: Callable[[socket.socket], None],
) -> DockerSandbox:
    port = DockerPort(backend, admit)
    try:
        port.await_listening()
        port.share_with(config)
        sandbox = backend.run(image, config, limits)
    except BaseException:
        port.close()
        raise
    sandbox.port = port
    return sandbox


def runtime_shares_loopback(backend: "DockerBackend") -> bool:
    """gVisor by default gives each container a network stack of its own."""
    config = container_config(_LIMITS, Access.SCRATCH, backend.settings.sandbox_runtime)
    config["Cmd"] = ["python", "-c", f"import socket; socket.create_connection({ADDRESS}, 30)"]
    trial = run_with_port(backend, backend.runtime_image(), config, _LIMITS, socket.socket.close)
    with closing(trial):
        with suppress(EOFError):
            while trial.read(_START_SECONDS):
                pass
        return trial.inspect().code == 0


class DockerPort:
    """Each sandbox has its own, since a network namespace remembers its connections."""

    def __init__(self, backend: "DockerBackend", admit: Callable[[socket.socket], None]) -> None:
        self._admit = admit
        self._fault: BaseException | None = None
        self._settled = threading.Event()
        config = container_config(_LIMITS, Access.SCRATCH, None)
        arguments = map(str, (*ADDRESS, 2 * MOST_CONNECTIONS))
        config["Cmd"] = ["python", "-I", "-S", "-c", inspect.getsource(_multiplexer), *arguments]
        self._companion = backend.run(backend.runtime_image(), config, _LIMITS)
        self._stop, self._stopped = socket.socketpair()
        self._thread = threading.Thread(target=self._carry, daemon=True)
        self._thread.start()

    def share_with(self, config: dict[str, Any]) -> None:
        """The name and the resolver come with the namespace, and may not be set again."""
        del config["Hostname"]
        for name in ("Dns", "DnsSearch", "DnsOptions"):
            del config["HostConfig"][name]
        config["HostConfig"]["NetworkMode"] = f"container:{self._companion.container}"

    def await_listening(self) -> None:
        if not self._settled.wait(_START_SECONDS):
            raise PlatformError(f"A sandbox's port did not open within {_START_SECONDS} s.")
        self.check()

    def check(self) -> None:
        if self._fault is not None:
            raise PlatformError(f"A sandbox's port was closed from outside: {self._fault!r}.")

    def close(self) -> None:
        self._stop.close()
        self._thread.join()
        self._stopped.close()
        self._companion.close()

    def _carry(self) -> None:
        try:
            with closing(Multiplexer(self._companion.write, self._connect)) as multiplexer:
                while self._turn(multiplexer):
                    if multiplexer.is_ready:
                        self._settled.set()
        except Exception as error:  # EOFError too: the companion has gone.
            self._fault = error
            self._settled.set()

    def _turn(self, multiplexer: Multiplexer) -> bool:
        """False once it is told to stop."""
        stop = self._stopped.fileno()
        output = self._companion.read(0)
        if output and output.stream == "stdout":
            multiplexer.feed(output.data)
        multiplexer.move()
        watched = {stop: select.POLLIN} | multiplexer.events()
        return stop not in self._companion.wait(0 if output else 3600, watched)

    def _connect(self) -> socket.socket:
        ours, theirs = socket.socketpair()
        self._admit(theirs)
        return ours
