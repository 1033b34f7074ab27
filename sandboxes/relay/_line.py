"""What the relay needs of a model gateway."""

import socket
from collections.abc import Mapping, Sequence
from typing import Protocol

from worldboard.schemas import Exchange


class Line(Protocol):
    """One episode's way to the gateway. It lasts through restarts."""

    turn: int

    @property
    def waiting(self) -> bool: ...

    @property
    def exchanges(self) -> Sequence[Exchange]: ...

    @property
    def cost(self) -> Mapping[str, float]: ...

    def environment(self, base_url: str, /) -> Mapping[str, str]: ...

    def serve(self, connection: socket.socket, /) -> None: ...

    def renew(self) -> None: ...

    def check(self) -> None: ...

    def redact(self, data: bytes, /) -> bytes: ...

    def close(self) -> None: ...


class Gateway(Protocol):
    def open(self, hidden: bool) -> Line: ...
