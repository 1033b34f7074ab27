"""A team's server on loopback, and a worker's courier that is stepped by hand."""

import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sqlmodel import update
from standardwebhooks import Webhook

from worldboard.store.tables import Delivery, now
from worldboard.worker._webhooks import Courier

WORDS = "the receiver's own words"


class _Handler(BaseHTTPRequestHandler):
    """Its path chooses what it does. Else it answers with the server's `status`."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((self.path, dict(self.headers), body))
        if self.path == "/garbled":
            self.wfile.write(f"{WORDS}\r\n\r\n".encode())
            return
        self.send_response(self.server.status, WORDS)
        self.send_header("Location", f"{self.server.url}/elsewhere")
        if self.path == "/drips":
            self.flush_headers()
            self._until_hung_up(b"X-Drip: 1\r\n")
            return
        self.end_headers()
        # A body that never ends.
        self._until_hung_up(WORDS.encode())

    def _until_hung_up(self, data):
        try:
            while not self.server.closing.wait(0.02):
                self.wfile.write(data)
        except OSError:
            pass

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status, self.requests, self.closing = 200, [], threading.Event()

    def events(self, secret):
        """Fails unless each is signed."""
        return [Webhook(secret).verify(body, headers) for _, headers, body in self.requests]


@contextmanager
def receiving(tls=None):
    with Receiver() as server:
        if tls is not None:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            server.url = server.url.replace("http:", "https:")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def courier_of(site):
    """With the list of the threads that it has started."""
    threads = []

    def start(duty):
        threads.append(threading.Thread(target=duty))
        threads[-1].start()
        return threads[-1]

    return Courier(site, start, threading.Event()), threads


def deliver(site):
    courier, threads = courier_of(site)
    courier.look()
    for thread in threads:
        thread.join()


def make_due(site):
    with site.writing() as session:
        pending = update(Delivery).where(Delivery.state == "pending")
        session.exec(pending.values(due_at=now() - timedelta(seconds=5)))
