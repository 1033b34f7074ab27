"""Serves a WSGI application on loopback, from a thread of this process."""

import threading
from contextlib import contextmanager

from werkzeug.serving import WSGIRequestHandler, make_server


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


@contextmanager
def listening(application, **options):
    """Gives its host and port."""
    server = make_server("127.0.0.1", 0, application, True, request_handler=_Quiet, **options)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield f"127.0.0.1:{server.port}"
    finally:
        server.shutdown()


@contextmanager
def at_url(application):
    with listening(application) as host:
        yield f"http://{host}"
