"""Who is asking: a browser with a cookie, or a script with a token."""

from collections.abc import Callable
from typing import Any, TypeVar

import flask_login
from flask import Flask, abort, g, redirect, request, session, url_for
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized
from werkzeug.wrappers import Response

from worldboard.app import _auditing
from worldboard.app._current import current_site
from worldboard.store.identity import accounts, api_tokens, roles
from worldboard.store.identity.accounts import Account

_HOW_TO_GET_ONE = "Make a token on your account page, and send 'Authorization: Bearer TOKEN'."

_View = TypeVar("_View", bound=Callable[..., Any])

login_required: Callable[[_View], _View] = flask_login.login_required
"""Flask-Login's decorator, with the type that it lacks."""


class _Visitor(UserMixin):  # type: ignore[misc]
    def __init__(self, account: Account) -> None:
        self.account = account
        self.id = account.login_id


def install(app: Flask) -> None:
    logins = LoginManager(app, add_context_processor=False)
    logins.unauthorized_handler(_ask_to_log_in)
    logins.user_loader(_load_visitor)
    _auditing.install(app)


def start_session(account: Account) -> None:
    login_user(_Visitor(account))
    _auditing.acting(account)
    session.permanent = True


def end_session() -> None:
    logout_user()
    session.clear()


def visitor() -> Account | None:
    """Whoever is logged in to this browser."""
    account: Account | None = getattr(current_user, "account", None)
    return account


def member() -> Account:
    """The visitor, in a view under `login_required`."""
    account: Account = current_user.account
    return account


def check_token() -> None:
    """Runs before every API view, so that a wrong token is never taken for no token.

    A token that may only read gets no further with any other method.
    """
    scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
    g.bearer = None
    # A browser sends Basic to a site behind a proxy's password. That is not meant for us.
    if scheme.lower() in ("", "basic"):
        return
    if scheme.lower() != "bearer":
        raise _unauthorized("The Authorization header does not start with 'Bearer'.")
    try:
        g.bearer = api_tokens.authenticate(current_site(), token)
    except api_tokens.TokenError as error:
        raise _unauthorized(str(error)) from None
    _auditing.acting(g.bearer)
    if request.method not in _auditing.READING_METHODS:
        roles.require(g.bearer, "submit")


def bearer() -> Account:
    """The token's owner. A cookie will not do, which is why the API needs no CSRF check."""
    account: Account | None = g.bearer
    if account is None:
        raise _unauthorized("This call needs an API token.")
    return account


def reader() -> Account | None:
    """The token's owner, or else the visitor."""
    account: Account | None = g.bearer
    return account or visitor()


def administrator() -> Account:
    """The caller, by token in the API and by cookie on a page, if an admin."""
    account = _caller()
    roles.require(account, "admin")
    return account


def organiser() -> Account:
    """Likewise, if an organiser or an admin."""
    account = _caller()
    roles.require(account, "organise")
    return account


def _caller() -> Account:
    return bearer() if "bearer" in g else visitor() or abort(_ask_to_log_in())


def _load_visitor(login_id: str) -> _Visitor | None:
    account = accounts.by_login_id(current_site(), login_id)
    if account is None:
        return None
    if not g.get("bearer"):
        _auditing.acting(account)
    return _Visitor(account)


def _ask_to_log_in() -> Response:
    can_return = request.method == "GET"
    return redirect(url_for("sessions.log_in", next=request.path if can_return else None), 303)


def _unauthorized(cause: str) -> Unauthorized:
    return Unauthorized(f"{cause} {_HOW_TO_GET_ONE}", www_authenticate=WWWAuthenticate("bearer"))
