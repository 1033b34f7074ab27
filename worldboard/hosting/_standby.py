"""A web process that starts while the database is away. Failing to start would stop gunicorn."""

import logging
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from sqlalchemy.exc import SQLAlchemyError

from worldboard.app import create_app
from worldboard.errors import PlatformError
from worldboard.schemas import Problem
from worldboard.store import Settings, Site

_PAUSE_SECONDS = 0.5
_PATIENCE_SECONDS = 60
_REFUSAL = Problem(
    title="Service Unavailable",
    status=503,
    detail="The site cannot reach its database or its blob store. Try again shortly.",
)

log = logging.getLogger("worldboard")


def app_or_standby(settings: Settings) -> WSGIApplication:
    try:
        return _open(settings)
    except (PlatformError, SQLAlchemyError) as error:
        log.error("This process answers 503 until it can open the site. %s", error)
        return _Standby(settings)


def _open(settings: Settings) -> WSGIApplication:
    with ExitStack() as unless_it_works:
        app = create_app(unless_it_works.enter_context(Site(settings)))
        unless_it_works.pop_all()
    return app


class _Standby:
    def __init__(self, settings: Settings) -> None:
        self._app: WSGIApplication = _refuse
        threading.Thread(target=self._keep_trying, args=(settings,), daemon=True).start()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._app(environ, start_response)

    def _keep_trying(self, settings: Settings) -> None:
        told_at = time.monotonic()
        while self._app is _refuse:
            time.sleep(_PAUSE_SECONDS)
            try:
                self._app = _open(settings)
            except Exception as error:
                if time.monotonic() - told_at > _PATIENCE_SECONDS:
                    told_at = time.monotonic()
                    log.error("This process still cannot open the site. %s", error)
        log.info("This process has opened the site, and serves it.")


def _refuse(_environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    body = _REFUSAL.model_dump_json().encode()
    headers = {
        "Content-Type": "application/problem+json",
        "Content-Length": str(len(body)),
        "Cache-Control": "no-store",
        "Retry-After": "2",
    }
    start_response("503 Service Unavailable", list(headers.items()))
    return [body]
