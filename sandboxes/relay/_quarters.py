"""All that an agent is granted for one episode, whichever sandbox it is in at the time."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import replace

from worldboard.limits import Limits
from worldboard.sandboxes._backend import Backend, Image, Sandbox
from worldboard.sandboxes._folders import Contents, Fittings, Folder, Mounted
from worldboard.sandboxes._port import ADDRESS, Connections
from worldboard.sandboxes._snapshots import Snapshot, take_snapshot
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
        self._snapshots: list[Contents] = []
        self._first_cost: Mapping[str, float] | None = None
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
                stack.callback(self._drop_memory)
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

    def snapshot(self, checkpoint: Callable[[], None]) -> Snapshot:
        """Keep /memory as it stands. Snapshots are numbered from 0."""
        taken = Snapshot((), 0)
        if self.memory is not None:
            taken = take_snapshot(self._backend, self.memory, self._limits.kept_mib, checkpoint)
        self._snapshots.append(taken.contents)
        return taken

    def start_copy(self, snapshot: int | None) -> Sandbox:
        """With a new /memory, filled from a snapshot or empty. Close the last sandbox first."""
        self._drop_memory()
        if self.line is not None:
            self.line.renew()
            if self._first_cost is None:
                self._first_cost = dict(self.line.cost)
        if self._limits.kept_mib:
            contents = () if snapshot is None else self._snapshots[snapshot]
            self.memory = self._backend.throwaway_folder(self._limits.kept_mib, contents)
        return self.start(self.memory)

    @property
    def model_cost(self) -> dict[str, float]:
        cost = dict(self.line.cost) if self.line else {}
        if "tokens" in cost and self._first_cost is not None:
            cost["tokens_before_copies"] = self._first_cost.get("tokens", 0)
        return cost

    def close(self) -> None:
        self._cleanup.close()

    def _drop_memory(self) -> None:
        if self.memory is not None:
            self.memory.close()
            self.memory = None
