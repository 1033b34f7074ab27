"""The judge's workshop: carried out by the worker when scoring, and read back in a replay."""

import base64
from collections.abc import Callable, Mapping
from typing import Any

from pydantic import TypeAdapter

from worldboard.judge import orders
from worldboard.judge._link import Worker
from worldboard.judge.wire import Kind
from worldboard.protocol import Json
from worldboard.workshop import Command, Ran

_RAN = TypeAdapter(Ran)
_STREAMS = ("stdout", "stderr")


class RelayedWorkshop:
    def __init__(self, worker: Worker, record: Callable[[Json], None]) -> None:
        self._worker = worker
        self._record = record

    def make(self, folder: str, mib: int, files: Mapping[str, bytes]) -> None:
        self._order(orders.Make(folder, mib, files))

    def provide(self, folder: str) -> None:
        self._order(orders.Provide(folder))

    def remove(self, folder: str) -> None:
        self._order(orders.Remove(folder))

    def run(self, command: Command) -> Ran:
        ran = orders.unpack_ran(self._order(command))
        self._record({"command": _summary(command), "ran": _as_json(ran)})
        return ran

    def _order(self, order: orders.Order) -> bytes:
        self._worker.write(Kind.ORDER, orders.pack(order))
        return self._worker.read()[1]


class RecordedWorkshop:
    """`read` is given a command's summary, and gives the `Ran` that the record has for it."""

    def __init__(self, read: Callable[[Json], Ran]) -> None:
        self._read = read

    def make(self, folder: str, mib: int, files: Mapping[str, bytes]) -> None:
        pass

    def provide(self, folder: str) -> None:
        pass

    def remove(self, folder: str) -> None:
        pass

    def run(self, command: Command) -> Ran:
        return self._read(_summary(command))


def ran_from_json(recorded: Any) -> Ran:
    """Raises ValueError, TypeError or KeyError if it is none."""
    streams = {name: _from_text(recorded[name]) for name in _STREAMS}
    return _RAN.validate_python({**recorded, **streams})


def _summary(command: Command) -> Json:
    mounts = {mount.at: mount.folder for mount in command.mounts}
    return {"argv": list(command.argv), "directory": command.directory, "mounts": mounts}


def _as_json(ran: Ran) -> Json:
    return vars(ran) | {name: _as_text(getattr(ran, name)) for name in _STREAMS}


def _as_text(data: bytes) -> str | Json:
    try:
        if b"\0" not in data:
            return data.decode()
    except UnicodeDecodeError:
        pass
    return {"base64": base64.b64encode(data).decode()}


def _from_text(text: Any) -> bytes:
    return text.encode() if isinstance(text, str) else base64.b64decode(text["base64"])
