"""Reads an s3:// address. No error quotes it, since it may hold a secret."""

import os
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from worldboard.errors import InputError

_FORM = "s3://KEY:SECRET@BUCKET/PREFIX?endpoint=https://HOST&region=REGION"
_OPTIONS = ("endpoint", "endpoint_url", "region", "addressing", "credentials", "timeout")
_BUCKET = re.compile(r"[A-Za-z0-9][\w.-]{0,254}", re.ASCII)
_PREFIX_PART = re.compile(r"(?!\.\.?$)[\w.=-]+", re.ASCII)
_ROLE_VARIABLES = (
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
)


@dataclass(frozen=True)
class Keys:
    access: str = field(repr=False)
    secret: str = field(repr=False)
    token: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class S3Address:
    bucket: str
    prefix: str
    endpoint: str
    region: str
    bucket_in_host: bool
    keys: Keys | None
    uses_role: bool
    """With neither keys nor a role, requests go unsigned."""
    timeout: float

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}".rstrip("/") + f" at {self.endpoint}"

    @property
    def bucket_url(self) -> str:
        if self.bucket_in_host:
            return self.endpoint.replace("://", f"://{self.bucket}.", 1)
        return f"{self.endpoint}/{self.bucket}"

    def without_secrets(self, text: str) -> str:
        for secret in (self.keys.secret, self.keys.token, self.keys.access) if self.keys else ():
            for form in (secret, quote(secret, safe="")) if secret else ():
                text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(form)}(?![A-Za-z0-9])", "***", text)
        return text

    @classmethod
    def parse(cls, address: str) -> Self:
        # Not urlsplit: a secret often holds `/`, and is pasted as it is.
        login, _, rest = address.partition("://")[2].rpartition("@")
        place, _, query = rest.partition("?")
        bucket, _, prefix = place.partition("/")
        prefix = unquote(prefix).strip("/")
        if not _BUCKET.fullmatch(bucket) or "://" in login:
            raise _wrong("it names no bucket. A host goes in `endpoint`, and keys before the `@`")
        if prefix and not all(map(_PREFIX_PART.fullmatch, prefix.split("/"))):
            raise _wrong("the prefix may hold only letters, digits and `._=-`, with `/` between")
        options = dict(parse_qsl(query, keep_blank_values=True))
        if options.keys() - set(_OPTIONS):
            raise _wrong(f"it has an unknown option. The options are {', '.join(_OPTIONS)}")
        region = options.get("region") or _variable("REGION", "DEFAULT_REGION") or "us-east-1"
        if not re.fullmatch(r"[\w-]+", region, re.ASCII):
            raise _wrong("the region is no name such as eu-west-1")
        endpoint = (
            options.get("endpoint")
            or options.get("endpoint_url")
            or _variable("ENDPOINT_URL_S3", "ENDPOINT_URL", "ENDPOINT")
        )
        addressing = options.get("addressing", "path" if endpoint or "." in bucket else "virtual")
        if addressing not in ("path", "virtual"):
            raise _wrong("`addressing` is `path` or `virtual`")
        if options.get("credentials", "role") != "role":
            raise _wrong("`credentials` can only be `role`")
        keys = _keys(login)
        uses_role = keys is None and (
            "credentials" in options or any(map(os.environ.get, _ROLE_VARIABLES))
        )
        if not (keys or uses_role or endpoint):
            raise _wrong(
                "it has no keys. Put them in it, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                "or add `credentials=role` to use this machine's IAM role"
            )
        return cls(
            bucket=bucket,
            prefix=prefix,
            endpoint=_endpoint(endpoint or f"https://s3.{region}.amazonaws.com"),
            region=region,
            bucket_in_host=addressing == "virtual",
            keys=keys,
            uses_role=uses_role,
            timeout=_seconds(options.get("timeout", "10")),
        )


def _wrong(why: str) -> InputError:
    return InputError(f"WORLDBOARD_BLOB_URL cannot be used: {why}. Its form is {_FORM}.")


def _variable(*names: str) -> str | None:
    return next(filter(None, (os.environ.get(f"AWS_{name}") for name in names)), None)


def _keys(login: str) -> Keys | None:
    if login:
        access, _, secret = map(unquote, login.partition(":"))
        token = None
    else:
        access, secret = _variable("ACCESS_KEY_ID") or "", _variable("SECRET_ACCESS_KEY") or ""
        token = _variable("SESSION_TOKEN")
    if bool(access) != bool(secret):
        raise _wrong("a key needs its secret, and a secret its key")
    if not re.fullmatch(r"[!-~]*", access + (token or "")):
        raise _wrong("the key holds a space, a line break or a letter that is not ASCII")
    return Keys(access, secret, token) if access else None


def _endpoint(text: str) -> str:
    try:
        if re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w./-]*)?", text, re.ASCII):
            parts = urlsplit(text)
            if parts.hostname and parts.port != 0:
                return text.rstrip("/")
    except ValueError:
        pass
    raise _wrong("the endpoint must be https://HOST or http://HOST:PORT")


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d{1,4}(\.\d+)?", text, re.ASCII) or float(text) < 0.1:
        raise _wrong("`timeout` is a number of seconds, from 0.1 to 9999")
    return float(text)
