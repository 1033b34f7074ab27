"""HTTP/1.1 on one of an agent's connections."""

import socket
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import unquote

import h11

from worldboard.gateway._faults import Refusal, invalid
from worldboard.limits import MIB

LARGEST_REQUEST = 20 * MIB
_READ_BYTES = 256 * 1024
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


@dataclass(frozen=True)
class Head:
    method: str
    path: str
    headers: dict[str, str]


class Caller:
    """Once the agent has hung up, what is sent to it is dropped."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._http = h11.Connection(h11.SERVER)
        self.gone = False
        self.streaming = False

    def next_request(self) -> Head | None:
        """None if there will be no more. Raises Refusal."""
        if self._http.our_state is not h11.IDLE:
            if self.gone or (self._http.our_state, self._http.their_state) != (h11.DONE, h11.DONE):
                return None
            self._http.start_next_cycle()
        self.streaming = False
        event = self._receive()
        if not isinstance(event, h11.Request):
            return None
        headers: dict[str, str] = {}
        for name, value in (
            (name.decode(), text.decode("latin-1")) for name, text in event.headers
        ):
            headers[name] = f"{headers[name]},{value}" if name in headers else value
        path = unquote(event.target.decode("latin-1").partition("?")[0])
        return Head(event.method.decode(), path, headers)

    def body(self) -> bytes:
        """Raises Refusal."""
        if self._http.they_are_waiting_for_100_continue:
            self._send(h11.InformationalResponse(status_code=100, headers=[]))
        body, size = bytearray(), 0
        # Read to the end, or a client that is still sending would never see the refusal.
        while size < 8 * LARGEST_REQUEST and isinstance(event := self._receive(), h11.Data):
            size += len(event.data)
            if size <= LARGEST_REQUEST:
                body += event.data
        if size > LARGEST_REQUEST:
            message = f"The request is larger than {LARGEST_REQUEST // MIB} MiB. Send less."
            raise Refusal(413, "request_too_large", message)
        return bytes(body)

    def reply(self, status: int, body: bytes) -> None:
        headers = [("content-type", "application/json"), ("content-length", str(len(body)))]
        if status != 200:
            # What was worth retrying has been retried.
            headers.append(("x-should-retry", "false"))
        self._start(status, headers)
        self._send(h11.Data(body), h11.EndOfMessage())

    def stream(self, data: bytes) -> None:
        if not self.streaming:
            self.streaming = True
            self._start(200, [("content-type", "text/event-stream"), ("cache-control", "no-cache")])
        self._send(h11.Data(data))

    def end_stream(self, last: bytes) -> None:
        self.stream(last)
        self._send(h11.EndOfMessage())

    def hang_up(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _start(self, status: int, headers: list[tuple[str, str]]) -> None:
        self._send(
            h11.Response(status_code=status, headers=headers, reason=_PHRASES.get(status, ""))
        )

    def _receive(self) -> object:
        try:
            while (event := self._http.next_event()) is h11.NEED_DATA:
                self._http.receive_data(self._socket.recv(_READ_BYTES))
        except h11.RemoteProtocolError:
            raise invalid(
                "This is no HTTP/1.1 request. The gateway's address is http://."
            ) from None
        return event

    def _send(self, *events: h11.Event) -> None:
        try:
            if not self.gone:
                self._socket.sendall(b"".join(self._http.send(event) or b"" for event in events))
        except (OSError, h11.LocalProtocolError):
            self.gone = True
