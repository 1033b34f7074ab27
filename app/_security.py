"""What keeps other sites from using a visitor's browser: cookies, CSRF and response headers."""

import re
from datetime import timedelta

from flask import Flask, Response, request
from flask.sessions import SecureCookieSessionInterface
from flask_wtf import CSRFProtect

from worldboard.app._current import current_site
from worldboard.store import Site

csrf = CSRFProtect()

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Permissions-Policy": "camera=(), microphone=(), geolocation=(), payment=(), usb=()",
}
# For this host alone: the names under it may be other people's.
_HTTPS_FOR_A_YEAR = "max-age=31536000"
# Browsers read a backslash as a slash and drop tabs, so `/\host` and `/<tab>/host` lead away too.
_LOCAL_ADDRESS = re.compile(r"/(?!/)[\w\-./?=&%~+]*", re.ASCII)


class _Sessions(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask, site: Site) -> None:
    app.secret_key = site.cookie_key
    app.session_interface = _Sessions()
    app.config.update(
        # Browsers share cookies between the ports of a host.
        SESSION_COOKIE_NAME=f"worldboard-{site.id}",
        SESSION_COOKIE_HTTPONLY=True,
        SESSION_COOKIE_SAMESITE="Lax",
        # Else a late answer to a page's poll would bring back the cookie of one who logged out.
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
        # A token lasts as long as its session: an upload may take hours.
        WTF_CSRF_TIME_LIMIT=None,
    )
    csrf.init_app(app)
    app.after_request(_add_headers)


def local_address(address: str | None) -> str | None:
    """`address` if it is a path on this site."""
    return address if address and _LOCAL_ADDRESS.fullmatch(address) else None


def public_root() -> str:
    """For links that go back to whoever asked. Mail must use the setting alone."""
    return current_site().settings.public_url or request.url_root.rstrip("/")


def public_url(path: str) -> str:
    """Of what `url_for` gave."""
    return public_root() + path.removeprefix(request.script_root)


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.is_secure:
        response.headers["Strict-Transport-Security"] = _HTTPS_FOR_A_YEAR
    # Answers depend on who asks, and may hold a new token or a hidden log.
    response.headers.setdefault("Cache-Control", "no-store")
    return response
