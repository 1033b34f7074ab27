"""A provider on loopback that speaks chat completions, Responses and messages, as scripted."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.gateway.answers import ANSWERS, Answer

__all__ = ["Answer", "Error", "MockUpstream"]


@dataclass
class Error:
    status: int
    error: dict = field(default_factory=lambda: {"message": "Something went wrong."})
    headers: dict = field(default_factory=dict)
    raw: bytes | None = None


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict
    at: float


class MockUpstream(ThreadingHTTPServer):
    """Gives what is in `script`, and then what `answer(body)` returns: an Answer or an Error."""

    request_queue_size = 64

    def __init__(self, answer=lambda body: Answer()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer, self.script, self.seen = answer, deque(), []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def toml(self, model="small", *, settings="trusted = true\nneeds_key = false"):
        """Lists `model` under both APIs, as the upstreams `openai` and `anthropic`."""
        return "".join(
            f'[upstreams.{api}]\napi = "{api}"\nurl = "{self.url}"\n{settings}\n'
            f'[upstreams.{api}.models."{model}"]\ninput_price = 2\noutput_price = 10\n'
            for api in ("openai", "anthropic")
        )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.seen.append(Seen(self.path, headers, body, time.monotonic()))
        reply = self.server.script.popleft() if self.server.script else self.server.answer(body)
        if isinstance(reply, Error):
            data = reply.raw or json.dumps({"error": reply.error}).encode()
            self._send(reply.status, data, reply.headers)
        elif self.path == "/v1/messages/count_tokens":
            self._send(200, b'{"input_tokens": 42}', reply.headers)
        else:
            whole, events = ANSWERS[self.path](reply, body)
            if body.get("stream"):
                self._stream(reply, events)
            else:
                self._send(200, json.dumps(whole).encode(), reply.headers, reply.breaks_after)

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, status, data, headers, cut_at=None):
        self._start(
            status, {"content-type": "application/json", "content-length": len(data)} | headers
        )
        self.wfile.write(data[:cut_at])
        self.close_connection = cut_at is not None

    def _stream(self, answer, events):
        self._start(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for number, event in enumerate(events):
            if number == answer.breaks_after:
                self.close_connection = True
                if answer.stream_error is None:
                    return
                self._event({"type": "error", "error": answer.stream_error})
                break
            answer.before_event(number)
            self._event(event)
        self.wfile.write(b"0\r\n\r\n")

    def _event(self, event):
        name = f"event: {event['type']}\r\n" if "type" in event else ""
        data = event if event == "[DONE]" else json.dumps(event, ensure_ascii=False)
        text = f"{name}data: {data}\r\n\r\n".encode()
        # In two chunks, as a network may cut an event anywhere.
        for piece in (text[:9], text[9:]):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
