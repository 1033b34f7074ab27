"""Rates that count only failures, so that they stop guessing and nobody who knows the answer."""

from flask import Response, after_this_request, request

from worldboard.app._rates._limiter import Limiter
from worldboard.app._rates._rules import (
    FAILED_LOGINS,
    FAILED_LOGINS_BY_ADDRESS,
    FAILED_LOGINS_BY_NAME,
    WRONG_CODES,
)
from worldboard.store._names import name_key


def guard_log_in(limiter: Limiter, address: str) -> None:
    """One stranger is stopped long before the name is. Many cannot stop it where its owner is."""
    name = name_key(request.form.get("username", ""))
    pair = f"{address} {name}"
    counts = {FAILED_LOGINS: pair, FAILED_LOGINS_BY_ADDRESS: address}
    if not limiter.knows(pair):
        counts[FAILED_LOGINS_BY_NAME] = name
    for rate, who in counts.items():
        limiter.check(rate, who)

    @after_this_request
    def settle(response: Response) -> Response:
        if _failed(response):
            for rate, who in counts.items():
                limiter.count(rate, who)
        elif response.status_code < 400:
            limiter.forgive(FAILED_LOGINS, pair)
            limiter.remember(pair)
        return response


def guard_code(limiter: Limiter, caller: str) -> None:
    limiter.check(WRONG_CODES, caller)

    @after_this_request
    def settle(response: Response) -> Response:
        if _failed(response):
            limiter.count(WRONG_CODES, caller)
        return response


def _failed(response: Response) -> bool:
    # A conflict is no wrong guess: it comes of a right code that has been used.
    return 400 <= response.status_code < 500 and response.status_code != 409
