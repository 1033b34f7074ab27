"""The web role: the Flask app under gunicorn."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

from gunicorn import glogging
from gunicorn.app.base import BaseApplication

from worldboard.app.traffic import Traffic
from worldboard.hosting._standby import app_or_standby
from worldboard.store import Settings

_IN_MEMORY = "/dev/shm"


def run_web(settings: Settings, descriptor: int, processes: int) -> None:
    """Serve on a socket from `listening.reserve` until SIGINT or SIGTERM."""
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
