"""What a judge asks of the worker's workshop, as the payload of a frame: JSON, then raw bytes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from worldboard.judge.wire import NUMBER
from worldboard.limits import Limits
from worldboard.workshop import Command, Mount, Ran


@dataclass(frozen=True)
class Make:
    folder: str
    mib: int
    files: Mapping[str, bytes]


@dataclass(frozen=True)
class Provide:
    folder: str


@dataclass(frozen=True)
class Remove:
    folder: str


Order = Make | Provide | Remove | Command


def pack(order: Order) -> bytes:
    match order:
        case Make(folder, mib, files):
            return _join({"make": folder, "mib": mib, "names": list(files)}, list(files.values()))
        case Provide(folder):
            return _join({"provide": folder})
        case Remove(folder):
            return _join({"remove": folder})
        case Command():
            head = {
                "argv": list(order.argv),
                "limits": order.limits.model_dump(),
                "mounts": [vars(mount) for mount in order.mounts],
                "directory": order.directory,
                "packages": list(order.packages),
                "keep_bytes": order.keep_bytes,
            }
            return _join(head, [order.stdin])


def unpack(payload: bytes) -> Order:
    head, parts = _split(payload)
    if "make" in head:
        return Make(head["make"], head["mib"], dict(zip(head["names"], parts, strict=True)))
    if "provide" in head:
        return Provide(head["provide"])
    if "remove" in head:
        return Remove(head["remove"])
    head["limits"] = Limits.model_validate(head["limits"])
    head["mounts"] = [Mount(**mount) for mount in head["mounts"]]
    return Command(**head, stdin=parts[0])


def pack_ran(ran: Ran) -> bytes:
    head = {"code": ran.code, "stopped": ran.stopped, "seconds": ran.seconds}
    return _join(head, [ran.stdout, ran.stderr])


def unpack_ran(payload: bytes) -> Ran:
    head, (stdout, stderr) = _split(payload)
    return Ran(**head, stdout=stdout, stderr=stderr)


def _join(head: Mapping[str, Any], parts: Sequence[bytes] = ()) -> bytes:
    everything = (json.dumps(head).encode(), *parts)
    return b"".join(piece for part in everything for piece in (NUMBER.pack(len(part)), part))


def _split(payload: bytes) -> tuple[dict[str, Any], list[bytes]]:
    parts, end = [], 0
    while end < len(payload):
        start = end + NUMBER.size
        end = start + NUMBER.unpack_from(payload, end)[0]
        parts.append(payload[start:end])
    return json.loads(parts[0]), parts[1:]
