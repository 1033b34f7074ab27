"""Rate limits, applied here for every route: by account where it is known, and else by address."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from flask import Flask, current_app, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from worldboard.app._cache import is_cached
from worldboard.app._callers import visitor
from worldboard.app._rates import _guessing, _rules
from worldboard.app._rates._limiter import Limiter, Rate
from worldboard.errors import InputError
from worldboard.store import Site

__all__ = ["count_sign_up", "install"]

_EXTENSION = "worldboard.limiter"
_ONE_SUBSCRIBER = 64
"""The bits of an IPv6 address that its holder cannot choose."""


def install(app: Flask, site: Site) -> None:
    if not site.settings.rate_limits:
        return
    limiter, run_hooks = Limiter(site, _rules.ALL), app.preprocess_request
    app.extensions[_EXTENSION] = limiter

    def run_hooks_then_check() -> ResponseReturnValue | None:
        # A hook of the app's would run before a blueprint's has checked the token.
        try:
            answer = run_hooks()
        except (HTTPException, InputError):
            # Such as a wrong token: it has cost a query, and a 403 is written to the audit log.
            limiter.spend(_rules.REQUESTS, _caller())
            raise
        if answer is None and request.endpoint is not None:
            _check(limiter, request.endpoint)
        else:
            limiter.spend(_rules.REQUESTS, _caller())
        return answer

    app.preprocess_request = run_hooks_then_check  # type: ignore[method-assign]


def count_sign_up() -> None:
    """For a route that only sometimes makes an account. Raises TooManyRequests."""
    if limiter := current_app.extensions.get(_EXTENSION):
        limiter.spend(_rules.SIGN_UPS, _address())


def _check(limiter: Limiter, endpoint: str) -> None:
    if request.path in _rules.FREE_PATHS:
        return
    rate = _rules.rate_of(request.method, endpoint)
    if rate is None or _is_kept(endpoint, rate):
        return
    if rate is _rules.FAILED_LOGINS:
        limiter.spend(_rules.REQUESTS, _address())
        _guessing.guard_log_in(limiter, _address())
    elif rate is _rules.WRONG_CODES:
        mails = endpoint == _rules.ALSO_MAILS
        limiter.spend(_rules.PASSWORD_RESETS if mails else _rules.REQUESTS, _caller())
        _guessing.guard_code(limiter, _caller())
    else:
        limiter.spend(rate, _address() if rate in _rules.BY_ADDRESS else _caller())


def _is_kept(endpoint: str, rate: Rate) -> bool:
    # An export is rendered anew for each `top`, and those have no end.
    is_cut = rate is _rules.COSTLY_READS and "top" in request.args
    return is_cached(current_app.view_functions[endpoint]) and not is_cut


def _caller() -> str:
    account = g.get("bearer") or visitor()
    return f"account {account.id}" if account else _address()


def _address() -> str:
    """As ProxyFix left it. Some proxies add the port, which differs for each connection."""
    given = request.remote_addr or ""
    if given.startswith("["):
        given = given[1:].partition("]")[0]
    elif given.count(":") == 1:
        given = given.partition(":")[0]
    try:
        address = ip_address(given)
    except ValueError:
        return "unknown"
    if not isinstance(address, IPv6Address):
        return str(address)
    return str(address.ipv4_mapped or IPv6Network((int(address), _ONE_SUBSCRIBER), strict=False))
