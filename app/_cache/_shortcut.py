"""Repeats an answer to the same request from the same caller, without Flask."""

import time
from collections.abc import Hashable, Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from worldboard.app._cache._answers import OFFER, Answer, Headers
from worldboard.app._cache._shelf import Shelf
from worldboard.app.traffic import ENDPOINT
from worldboard.errors import PlatformError
from worldboard.store.leaderboards.commits import CommitWatch

_DECIDING = (
    *("wsgi.url_scheme", "HTTP_HOST", "SCRIPT_NAME", "PATH_INFO", "QUERY_STRING"),
    *("HTTP_AUTHORIZATION", "HTTP_COOKIE"),
)


class Shortcut:
    """It knows nothing of boards or accounts: any commit at all sends a request through Flask."""

    def __init__(self, app: WSGIApplication, commits: CommitWatch, shelf: Shelf[Answer]) -> None:
        self._app, self._commits, self._shelf = app, commits, shelf

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            return self._app(environ, start_response)
        key = tuple(map(environ.get, _DECIDING))
        if self._shelf.get(key) is None:
            return self._ask(key, environ, start_response)
        try:
            epoch = self._commits.read()
        except PlatformError:
            # Flask connects again, or says what is wrong.
            self._shelf.discard(key)
            return self._ask(key, environ, start_response)
        if (answer := self._standing(key, epoch)) is None:
            with self._shelf.turn(key):
                if (answer := self._standing(key, epoch)) is None and self._shelf.get(key):
                    return self._ask(key, environ, start_response)
        if answer is None:
            return self._ask(key, environ, start_response)
        environ[ENDPOINT] = answer.endpoint
        return answer.send(environ, start_response)

    def _standing(self, key: Hashable, epoch: int) -> Answer | None:
        answer = self._shelf.get(key)
        return answer if answer and answer.epoch >= epoch and time.time() < answer.until else None

    def _ask(
        self, key: Hashable, environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        # From before Flask reads anything, so that the answer is at least as new as its epoch.
        epoch = self._commits.epoch
        held: Headers = []

        def start(status: str, headers: Headers, *exc_info: Any) -> Any:
            if OFFER in environ and status.startswith("200"):
                return held.extend(headers)
            return start_response(status, headers, *exc_info)

        body = self._app(environ, start)
        if not held:
            self._shelf.discard(key)
            return body
        if hasattr(body, "close"):
            body.close()
        offer = environ.pop(OFFER)
        answer = Answer(offer, held, epoch)
        if offer.is_logged_in or not any(name == "Set-Cookie" for name, _ in held):
            self._shelf.put(key, answer, len(answer.rendering.body))
        return answer.send(environ, start_response)
