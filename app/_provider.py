"""The OpenID Connect provider: the way there, and who comes back."""

import hmac
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from authlib.common.errors import AuthlibBaseError
from flask import current_app, request, session, url_for
from joserfc.errors import JoseError

from worldboard.app._current import current_site
from worldboard.app._security import public_url
from worldboard.errors import InputError, NotFoundError, WorldboardError
from worldboard.store.identity.identities import Identity

_SESSION_KEY = "provider"
_PATIENCE_SECONDS = 10
_TRIP_SECONDS = 15 * 60
_LONGEST_SUBJECT = 255
# The last three are how Authlib fails on an answer of the wrong shape.
_FAULTS = (
    *(OSError, AuthlibBaseError, JoseError, ValueError, RuntimeError),
    *(LookupError, TypeError, AttributeError),
)

log = logging.getLogger(__name__)


class ProviderError(WorldboardError):
    """The provider is away, or its answer cannot be believed."""


def depart(purpose: Mapping[str, str | None]) -> str:
    """The address to send the browser to. Raises NotFoundError or ProviderError."""
    callback = public_url(url_for("provider.come_back"))
    with _reached() as provider:
        trip = provider.create_authorization_url(callback)
    address: str = trip.pop("url")
    session[_SESSION_KEY] = {**trip, "callback": callback, "at": time.time(), "for": dict(purpose)}
    return address


def arrive() -> tuple[Identity, dict[str, str | None]]:
    """With the `purpose` of the departure. Raises InputError or ProviderError."""
    _check_offered()
    trip, state = session.get(_SESSION_KEY, {}), request.args.get("state", "")
    is_ours = trip and hmac.compare_digest(trip["state"].encode(), state.encode())
    if not is_ours or time.time() - trip["at"] > _TRIP_SECONDS:
        raise InputError(
            "This log-in is out of date, or was not started in this browser. Start it again. "
            "Cookies must be on."
        )
    del session[_SESSION_KEY]
    if "error" in request.args or not request.args.get("code"):
        cause = request.args.get("error", "no code")[:60]
        raise InputError(f"The provider did not log you in ({cause}). Try again.")
    with _reached() as provider:
        return _identity(provider, trip), trip["for"]


def _identity(provider: Any, trip: Mapping[str, Any]) -> Identity:
    issuer = provider.server_metadata["issuer"]
    token = provider.fetch_access_token(
        trip["callback"], code=request.args["code"], code_verifier=trip["code_verifier"]
    )
    expected = {"iss": issuer, "aud": provider.client_id}
    checks = {name: {"essential": True, "values": [value]} for name, value in expected.items()}
    claims = provider.parse_id_token(token, trip["nonce"], claims_options=checks)
    # Checked here too, so that it rests on no one release of Authlib.
    if not claims or claims.get("nonce") != trip["nonce"]:
        raise ValueError("there is no ID token for this log-in")
    subject = claims["sub"]
    if not (0 < len(subject) <= _LONGEST_SUBJECT and subject.isprintable()):
        raise ValueError("the ID token's subject is no short text")
    if "email" not in claims and provider.server_metadata.get("userinfo_endpoint"):
        more = provider.userinfo(token=token)
        if more.get("sub") == subject:
            claims = {**claims, "email_verified": False, **more}
    texts = {name: value for name, value in claims.items() if isinstance(value, str)}
    names = (texts.get(name, "") for name in ("preferred_username", "name", "email"))
    is_verified = claims.get("email_verified") in (True, "true")
    return Identity(issuer, subject, tuple(names), texts.get("email") if is_verified else None)


@contextmanager
def _reached() -> Iterator[Any]:
    """Discovered afresh, so that new keys work at once and an outage shows on our own page."""
    # Here, as most sites have no provider and this is a sixth of the web role's start.
    from authlib.integrations.flask_client import OAuth

    _check_offered()
    settings = current_site().settings
    issuer = (settings.oidc_issuer or "").rstrip("/")
    provider: Any = OAuth(current_app).register(
        "provider",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": _PATIENCE_SECONDS,
        },
    )
    try:
        metadata = provider.load_server_metadata()
        if metadata["issuer"].rstrip("/") != issuer:
            raise ValueError(f"it calls itself {metadata['issuer']!r}, not {issuer!r}")
        methods = metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if settings.oidc_client_secret and "client_secret_basic" not in methods:
            provider.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        yield provider
    except _FAULTS as error:
        log.error("The OpenID Connect provider failed: %r", error)
        cause = "does not answer" if isinstance(error, OSError) else "gave an answer that is wrong"
        raise ProviderError(
            f"The provider of {settings.oidc_name} {cause}. Try again later, or use a password. "
            "If it lasts, tell the site's admins: their log has the cause."
        ) from error


def _check_offered() -> None:
    if current_site().settings.oidc_issuer is None:
        raise NotFoundError("This site has no single sign-on. Log in with your password.")
