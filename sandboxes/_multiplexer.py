"""Carries many connections over one stream, holding no more than a window of each.

The worker imports this. The companion of a Docker sandbox runs its text, with no packages.
"""

import os
import select
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress

WINDOW = 64 * 1024
_HEADER = struct.Struct(">BQI")
READY, _OPEN, _DATA, _TAKEN, _END, _REFUSED = range(6)


class _Connection:
    def __init__(self, end: socket.socket) -> None:
        end.setblocking(False)
        self.end = end
        self.credit = WINDOW
        self.unwritten = bytearray()
        self.reading = self.writing = self.more_to_write = True

    @property
    def events(self) -> int:
        readable = select.POLLIN if self.reading and self.credit else 0
        return readable | (select.POLLOUT if self.unwritten else 0)


class Multiplexer:
    """One end. `connect` gives the socket for a connection that the other end has opened."""

    def __init__(self, send: Callable[[bytes], None], connect: Callable[[], socket.socket]) -> None:
        self._send = send
        self._connect = connect
        self._received = bytearray()
        self._opened = 0
        self.connections: dict[int, _Connection] = {}
        self.is_ready = False

    def open(self, end: socket.socket) -> None:
        self._opened += 1
        self.connections[self._opened] = _Connection(end)
        self.tell(_OPEN, self._opened)

    def tell(self, kind: int, number: int = 0, size: int = 0, data: bytes = b"") -> None:
        self._send(_HEADER.pack(kind, number, size) + data)

    def feed(self, data: bytes) -> None:
        self._received += data
        while len(self._received) >= _HEADER.size:
            kind, number, size = _HEADER.unpack_from(self._received)
            end = _HEADER.size + (size if kind == _DATA else 0)
            if len(self._received) < end:
                return
            self._take(kind, number, size, bytes(self._received[_HEADER.size : end]))
            del self._received[:end]

    def events(self) -> dict[int, int]:
        """What to wait for, before the next `move`."""
        return {each.end.fileno(): each.events for each in self.connections.values() if each.events}

    def move(self) -> None:
        """Do all that needs no waiting."""
        for number, each in list(self.connections.items()):
            self._write(number, each)
            self._read(number, each)
            if not (each.reading or each.writing):
                self.connections.pop(number).end.close()

    def close(self) -> None:
        while self.connections:
            self.connections.popitem()[1].end.close()

    def _take(self, kind: int, number: int, size: int, data: bytes) -> None:
        if kind == READY:
            self.is_ready = True
        elif kind == _OPEN:
            self.connections[number] = _Connection(self._connect())
        elif (each := self.connections.get(number)) is None:
            return
        elif kind == _DATA and each.writing:
            each.unwritten += data
        elif kind == _TAKEN:
            each.credit += size
        elif kind == _END:
            each.more_to_write = False
        elif kind == _REFUSED:
            each.reading = False
            with suppress(OSError):
                each.end.shutdown(socket.SHUT_RD)

    def _write(self, number: int, each: _Connection) -> None:
        try:
            if each.unwritten:
                written = each.end.send(each.unwritten)
                del each.unwritten[:written]
                self.tell(_TAKEN, number, written)
            if each.writing and not (each.unwritten or each.more_to_write):
                each.writing = False
                each.end.shutdown(socket.SHUT_WR)
        except BlockingIOError:
            pass
        except OSError:
            each.unwritten.clear()
            each.writing = False
            self.tell(_REFUSED, number)

    def _read(self, number: int, each: _Connection) -> None:
        if not (each.reading and each.credit):
            return
        try:
            data = each.end.recv(each.credit)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        each.credit -= len(data)
        each.reading = bool(data)
        self.tell(_DATA if data else _END, number, len(data), data)


def listen(listener: socket.socket, address: tuple[str, int]) -> None:
    """Its connections inherit these options. The kernel would let each buffer megabytes."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for buffer in (socket.SO_RCVBUF, socket.SO_SNDBUF):
        listener.setsockopt(socket.SOL_SOCKET, buffer, 3 * WINDOW)
    listener.bind(address)
    listener.listen()


def _accompany(host: str, port: str, most_connections: str) -> None:
    """Listen, and pass each connection on over stdout and stdin, until stdin ends."""

    def send(data: bytes) -> None:
        while data:
            data = data[os.write(1, data) :]

    listener = socket.socket()
    listen(listener, (host, int(port)))
    listener.setblocking(False)
    multiplexer = Multiplexer(send, socket.socket)
    multiplexer.tell(READY)
    while True:
        has_room = len(multiplexer.connections) < int(most_connections)
        own = {0: select.POLLIN, listener.fileno(): select.POLLIN if has_room else 0}
        poll = select.poll()
        for descriptor, events in (own | multiplexer.events()).items():
            poll.register(descriptor, events)
        ready = dict(poll.poll())
        if 0 in ready:
            if not (data := os.read(0, 4 * WINDOW)):
                return
            multiplexer.feed(data)
        if listener.fileno() in ready:
            with suppress(BlockingIOError, ConnectionError):
                multiplexer.open(listener.accept()[0])
        multiplexer.move()


if __name__ == "__main__":
    _accompany(*sys.argv[1:])
