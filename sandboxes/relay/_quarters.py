"""All that an agent is granted for one episode, whichever sandbox it is in at the time."""

from contextlib import ExitStack
from dataclasses import replace

from worldboard.limits import Limits
from worldboard.sandboxes._backend import Backend, Image, Sandbox
from worldboard.sandboxes._folders import Fittings, Folder, Mounted
from worldboard.sandboxes._port import ADDRESS, Connections
from worldboard.sandboxes.relay._line import Line

MEMORY = "/memory"
_HANG_UP_SECONDS = 5


class Quarters:
    def __init__(self, backend: Backend, image: Image, limits: Limits, line: Line | None) -> None:
        """Takes over `line`."""
        self.line = line
        self._backend = backend
        self._image = image
        self._limits = limits
        self._fittings = Fittings()
        self.memory: Folder | None = None
        with ExitStack() as stack:
            if line is not None:
                connections = Connections(line.serve)
                stack.callback(connections.await_all, _HANG_UP_SECONDS)
                stack.callback(connections.hang_up)
                stack.callback(line.close)
                variables = line.environment("http://{}:{}".format(*ADDRESS))
                self._fittings = Fittings(environment=variables, admit=connections.admit)
            if limits.kept_mib:
                self.memory = backend.make_folder(limits.kept_mib, {})
                stack.callback(self.memory.close)
            self._cleanup = stack.pop_all()

    def start(self, memory: Folder | None) -> Sandbox:
        """A fresh sandbox with this folder as its /memory. It lasts until `close` at the most."""
        fittings = self._fittings
        if memory is not None:
            fittings = replace(
                fittings,
                mounts=[Mounted(memory, MEMORY, writable=True)],
                environment={**fittings.environment, "WORLDBOARD_MEMORY": MEMORY},
            )
        sandbox = self._backend.start(self._image, self._limits, fittings=fittings)
        self._cleanup.callback(sandbox.close)
        return sandbox

    def close(self) -> None:
        self._cleanup.close()
