"""The web role: the Flask app under gunicorn."""

import errno
import os
import shutil
import socket
import tempfile
from pathlib import Path
from typing import Any, NoReturn
from wsgiref.types import WSGIApplication

from gunicorn import glogging
from gunicorn.app.base import BaseApplication

from worldboard.app.traffic import Traffic
from worldboard.errors import InputError
from worldboard.hosting._children import WORLDBOARD
from worldboard.hosting._standby import app_or_standby
from worldboard.store import Settings

_IN_MEMORY = "/dev/shm"


def reserve(host: str, port: int) -> socket.socket:
    """Bind the address before anything slow starts, so that a clash is told at once."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from None
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port."
        ) from None
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def start_afresh(settings: Settings, listener: socket.socket, processes: int) -> NoReturn:
    """Become a new process that runs `run_web`. One that has used S3 cannot fork."""
    listener.set_inheritable(True)
    options = ("--socket", str(listener.fileno()), "--processes", str(processes))
    os.execve(WORLDBOARD[0], [*WORLDBOARD, "web", *options], os.environ | settings.as_environment())


def run_web(settings: Settings, descriptor: int, processes: int) -> None:
    """Serve on a socket from `reserve` until SIGINT or SIGTERM."""
    # Counts are mapped files, and writing to one on a full disk would kill the process.
    parent = _IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else None
    counts = Path(tempfile.mkdtemp(prefix="worldboard-counts-", dir=parent))
    _Gunicorn(
        settings,
        counts,
        {
            "bind": f"fd://{descriptor}",
            "workers": processes,
            # Threads, because an upload holds its own for as long as the sender's line needs.
            "worker_class": "gthread",
            "threads": 12,
            "timeout": 120,
            "graceful_timeout": 5,
            "loglevel": "warning",
            "logger_class": _Log,
            "control_socket_disable": True,
            "on_exit": lambda _arbiter: shutil.rmtree(counts, ignore_errors=True),
        },
    ).run()


class _Log(glogging.Logger):  # type: ignore[misc]
    """Passes gunicorn's lines to the role's own log."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, counts: Path, options: dict[str, Any]) -> None:
        self._settings = settings
        self._counts = counts
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name in self._options.keys() & self.cfg.settings.keys():
            self.cfg.set(name, self._options[name])

    def load(self) -> WSGIApplication:
        # After the fork: processes must not share connections.
        app = app_or_standby(self._settings)
        return Traffic(app, self._counts, behind_proxy=self._settings.proxies > 0)
