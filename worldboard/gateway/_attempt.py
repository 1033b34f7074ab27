"""Sends a request once, and passes a stream on as it comes."""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from worldboard.gateway._apis import Role
from worldboard.gateway._events import Event, events_in
from worldboard.gateway._failures import Failure, asked_wait, error_in
from worldboard.gateway._json import Json, object_at, parse_object, text_at
from worldboard.gateway._keys import Key
from worldboard.gateway._masking import StreamMask
from worldboard.gateway._metering import Usage, estimated_tokens
from worldboard.gateway._request import Request
from worldboard.gateway._thinking import Parted, part
from worldboard.gateway._uplink import Uplink, chunks_of

_DONE = b"[DONE]"


class Attempt:
    def __init__(self, request: Request, key: Key | None, pass_on: Callable[[bytes], None]) -> None:
        self._request = request
        self._key = key
        self._mask = StreamMask(key)
        self._pass_on = pass_on
        self._lock = threading.Lock()
        self._assembly = request.api.assembly()
        self._whole: Json | None = None
        self.billed = False
        """Whether the upstream may charge for it."""
        self.passed_on = False
        self.is_stream = False
        self.rest = b""
        """What the agent is still to get. It waits until the request is on the books."""
        self.pause: float | None = None
        self.seconds = 0.0

    def make(self, uplink: Uplink, body: Json) -> None:
        """Raises Failure or Abandoned."""
        started, self.billed = time.monotonic(), True
        try:
            with uplink.post(self._request, body, self._key) as response:
                chunks = chunks_of(response, self._request.route.upstream.timeout_seconds)
                if not response.is_success:
                    self.billed = False
                    error = parse_object(b"".join(chunks)) or {}
                    raise Failure.of_response(response.status_code, error, response.headers)
                self.pause = asked_wait(response.headers)
                kind = response.headers.get("content-type", "")
                self.is_stream = self._request.streams and "json" not in kind
                if self.is_stream:
                    self._follow(events_in(chunks))
                else:
                    self._take(b"".join(chunks))
        except Failure as failure:
            if failure.status == 503 and not self.is_stream:
                self.billed = False
            if not self._assembly.finished:
                raise
        finally:
            self.rest += self._mask.rest()
            self.seconds = time.monotonic() - started

    def parted(self) -> Parted:
        """So far. Any thread may ask."""
        with self._lock:
            return part(self._answer(), starts_thinking=self._request.model.starts_thinking)

    def usage(self) -> Usage:
        if not (self.billed and self._request.api.limit_fields):
            return Usage()
        usage = self._request.api.usage(self._answer())
        if not usage.input:
            usage = replace(usage, input=estimated_tokens(self._request.size), estimated=True)
        if not usage.output and (size := self.parted().size):
            usage = replace(usage, output=estimated_tokens(size), estimated=True)
        return usage

    def served_as(self, field: str) -> str | None:
        return text_at(self._answer(), field)[:200] or None

    def _answer(self) -> Json:
        return self._assembly.answer() if self._whole is None else self._whole

    def _scrub(self, data: bytes) -> bytes:
        return self._key.scrub(data) if self._key else data

    def _take(self, data: bytes) -> None:
        self.rest = self._scrub(data)
        self._whole = parse_object(self.rest) or {}
        if error := error_in(self._whole):
            raise Failure.within_answer(error)
        if self._request.api.answer_field not in self._whole:
            raise Failure(f"its answer is not that of the {self._request.api.kind} API")

    def _follow(self, events: Iterable[Event]) -> None:
        wants_usage = object_at(self._request.body, "stream_options").get("include_usage")
        for event in events:
            role = self._add(event)
            if role is not Role.USAGE or wants_usage:
                self.rest += self._mask.add(event)
            if role is Role.LAST:
                return
            if self.rest and (role is Role.CONTENT or self.passed_on):
                self.passed_on = True
                self._pass_on(self.rest)
                self.rest = b""
        raise Failure("its stream ended early")

    def _add(self, event: Event) -> Role:
        if not event.data:
            return Role.PREAMBLE
        if event.data == _DONE:
            return Role.LAST
        if (parsed := parse_object(self._scrub(event.data))) is None:
            raise Failure("its stream is garbled")
        if error := error_in(parsed):
            raise Failure.within_answer(error)
        with self._lock:
            return self._assembly.add(parsed)
