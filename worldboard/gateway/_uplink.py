"""One episode's connections to upstreams."""

import functools
import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from worldboard.gateway._failures import Failure
from worldboard.gateway._faults import Abandoned
from worldboard.gateway._json import Json, encode
from worldboard.gateway._keys import Key
from worldboard.gateway._request import Request
from worldboard.limits import MIB

_CONNECT_SECONDS = 10
_LARGEST_ANSWER = 128 * MIB
_LONGEST_ANSWER_IN_TIMEOUTS = 6


class Uplink:
    def __init__(self, ended: threading.Event) -> None:
        self._ended = ended
        self._lock = threading.Lock()
        self._client: httpx.Client | None = None
        self._sockets: list[socket.socket] = []

    @contextmanager
    def post(self, request: Request, body: Json, key: Key | None) -> Iterator[httpx.Response]:
        """Raises Failure or Abandoned, also for what goes wrong while the answer is read."""
        upstream = request.route.upstream
        headers = {"content-type": "application/json", "user-agent": "worldboard"} | request.headers
        if key is not None and upstream.api == "anthropic":
            headers["x-api-key"] = key.text
        elif key is not None:
            headers["authorization"] = f"Bearer {key.text}"
        try:
            with self._connected().stream(
                "POST",
                upstream.address(request.api.path),
                content=encode(body),
                headers=headers,
                timeout=httpx.Timeout(upstream.timeout_seconds, connect=_CONNECT_SECONDS),
                extensions={"trace": self._note_socket},
            ) as response:
                yield response
        except httpx.HTTPError as error:
            if self._ended.is_set():
                raise Abandoned from None
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                raise Failure(f"it cannot be reached ({error})", 503) from None
            if isinstance(error, httpx.TimeoutException):
                raise Failure(f"it was silent for {upstream.timeout_seconds:g} s", 504) from None
            raise Failure("its connection broke") from None

    def close(self) -> None:
        """Closing a socket would not wake the thread that is reading it."""
        with self._lock:
            for each in self._sockets:
                with suppress(OSError):
                    socket.socket.shutdown(each, socket.SHUT_RDWR)
            if self._client is not None:
                self._client.close()

    def _connected(self) -> httpx.Client:
        with self._lock:
            if self._ended.is_set():
                raise Abandoned
            if self._client is None:
                self._client = httpx.Client(
                    verify=_certificates(), trust_env=False, follow_redirects=False
                )
            return self._client

    def _note_socket(self, step: str, details: dict[str, Any]) -> None:
        if step.endswith(("connect_tcp.complete", "start_tls.complete")):
            with self._lock:
                self._sockets = [each for each in self._sockets if each.fileno() >= 0]
                self._sockets.append(details["return_value"].get_extra_info("socket"))


@functools.cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def chunks_of(response: httpx.Response, timeout: float) -> Iterator[bytes]:
    """Raises Failure for an answer without end."""
    size, deadline = 0, time.monotonic() + _LONGEST_ANSWER_IN_TIMEOUTS * timeout
    for chunk in response.iter_bytes():
        size += len(chunk)
        if size > _LARGEST_ANSWER or time.monotonic() > deadline:
            raise Failure("its answer did not end")
        yield chunk
