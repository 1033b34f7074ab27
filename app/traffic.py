"""Names, counts and times requests. It wraps the whole app, so it sees what a cache answers."""

import itertools
import logging
import os
import re
import secrets
from collections.abc import Iterable
from pathlib import Path
from time import perf_counter
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from prometheus_client import CollectorRegistry, Counter, Histogram, values
from prometheus_client.multiprocess import MultiProcessCollector

from worldboard._logs import about

ENDPOINT = "worldboard.endpoint"
"""In the WSGI environment: set by whoever answers."""
COUNTS = "worldboard.counts"
"""In the WSGI environment: the collector of all processes' requests."""

_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"))
_BUCKETS = (0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)
_REQUEST_ID = re.compile(r"[\w-]{8,64}", re.ASCII)

log = logging.getLogger(__name__)


class Traffic:
    """Make it after the fork. Processes that are given one `folder` add their counts up."""

    def __init__(self, app: WSGIApplication, folder: Path, *, behind_proxy: bool = False) -> None:
        self._app = app
        self._behind_proxy = behind_proxy
        self._prefix, self._numbers = secrets.token_hex(6), itertools.count(1)
        # The library would choose this at its import, which is before there is a folder.
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(folder)
        values.ValueClass = values.MultiProcessValue()  # type: ignore[no-untyped-call]
        self._collector = MultiProcessCollector(CollectorRegistry(), str(folder))  # type: ignore[no-untyped-call]
        self._requests = Counter(
            "worldboard_http_requests",
            "Requests that this web role has answered.",
            ("endpoint", "method", "status"),
            registry=None,
        )
        self._seconds = Histogram(
            "worldboard_http_request_seconds",
            "From a request's headers until its answer starts.",
            ("endpoint",),
            buckets=_BUCKETS,
            registry=None,
        )
        # `labels` takes longer than the counting.
        self._series: dict[tuple[str, str, str], tuple[Counter, Histogram]] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, request_id, status = perf_counter(), self._name(environ), "500"
        environ[COUNTS] = self._collector

        def start(line: str, headers: list[tuple[str, str]], *fault: Any) -> Any:
            nonlocal status
            status = line[:3]
            return start_response(line, [*headers, ("X-Request-ID", request_id)], *fault)

        with about(request=request_id):
            try:
                return self._app(environ, start)
            finally:
                self._count(environ, status, perf_counter() - began)

    def _name(self, environ: WSGIEnvironment) -> str:
        if self._behind_proxy:
            given: str = environ.get("HTTP_X_REQUEST_ID", "")
            if _REQUEST_ID.fullmatch(given):
                return given
        return f"{self._prefix}-{next(self._numbers)}"

    def _count(self, environ: WSGIEnvironment, status: str, seconds: float) -> None:
        # Never a path or a method as sent: each new label is kept for good, and may be a secret.
        endpoint, method = environ.get(ENDPOINT) or "none", environ["REQUEST_METHOD"]
        labels = endpoint, method if method in _METHODS else "other", status
        if (series := self._series.get(labels)) is None:
            try:
                series = self._requests.labels(*labels), self._seconds.labels(endpoint)
            except OSError as error:
                log.debug("A request is not counted: %s", error)
                return
            self._series[labels] = series
        series[0].inc()
        series[1].observe(seconds)
        if log.isEnabledFor(logging.DEBUG):
            log.debug("%s %s %s in %.1f ms.", labels[1], endpoint, status, 1000 * seconds)
