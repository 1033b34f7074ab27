"""Who may sign up, and how people log in."""

import ipaddress
import re
from typing import Literal
from urllib.parse import SplitResult, urlsplit

from pydantic import Field, ValidationInfo, field_validator
from pydantic_core import PydanticCustomError

from worldboard._environment import FromEnvironment


class AccountSettings(FromEnvironment):
    # A validator sees only the fields above its own.
    smtp_url: str | None = Field(default=None, repr=False)
    """smtp:// (STARTTLS), smtps:// or smtp+plain://, with USER:PASSWORD@HOST:PORT."""
    mail_from: str | None = None
    public_url: str | None = None
    """Where people reach the site. Links in mail start with it, whatever a request's Host says."""
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = Field(default=None, repr=False)
    oidc_name: str = "single sign-on"
    """What pages call the provider."""
    oidc_domains: str = ""
    """With commas between them. If any are given, a verified email address must be in one."""
    registration: Literal["open", "oidc", "invitation", "closed"] = "open"

    @field_validator("smtp_url")
    @classmethod
    def _check_smtp_url(cls, url: str | None) -> str | None:
        if url is not None and _parts(url, "smtp", "smtps", "smtp+plain") is None:
            raise PydanticCustomError("url", "write it as in smtp://user:password@host:587")
        return url

    @field_validator("mail_from", "public_url")
    @classmethod
    def _check_set_for_mail(cls, value: str | None, info: ValidationInfo) -> str | None:
        if value is None and info.data.get("smtp_url"):
            raise PydanticCustomError("needed", "not set, and sending mail needs it")
        return value

    @field_validator("mail_from")
    @classmethod
    def _check_mail_from(cls, sender: str | None) -> str | None:
        if sender is not None and not re.fullmatch(r".+@.+", sender):
            raise PydanticCustomError("address", "write it as in board@example.org")
        return sender

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = _parts(url, "http", "https")
        if parts is None or parts.path.strip("/"):
            raise PydanticCustomError("url", "write it as in https://board.example.org")
        return url.rstrip("/")

    @field_validator("oidc_issuer")
    @classmethod
    def _check_issuer(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = _parts(url, "http", "https")
        if parts is None or not (parts.scheme == "https" or is_loopback(parts.hostname or "")):
            raise PydanticCustomError("url", "write it as in https://login.example.org")
        return url

    @field_validator("oidc_client_id")
    @classmethod
    def _check_client_id(cls, client_id: str | None, info: ValidationInfo) -> str | None:
        if client_id is None and info.data.get("oidc_issuer"):
            raise PydanticCustomError("needed", "not set, and the issuer needs it")
        return client_id

    @field_validator("registration")
    @classmethod
    def _check_registration(cls, registration: str, info: ValidationInfo) -> str:
        if registration == "oidc" and not info.data.get("oidc_issuer"):
            raise PydanticCustomError("needed", "'oidc' needs an issuer to be set")
        return registration


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _parts(url: str, *schemes: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in schemes and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if is_whole and not (parts.query or parts.fragment) else None
