"""Requests to a site, and what to say when they fail."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, Self, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel, ValidationError

from worldboard.client._logins import read_logins, site_address
from worldboard.client._outages import ApiError as ApiError
from worldboard.client._outages import Outage, pause_asked_by
from worldboard.errors import InputError, PlatformError
from worldboard.schemas import Problem

DEFAULT_URL = "http://127.0.0.1:8000"

_FIRST_CONTACT_SECONDS = 15
"""A site that has never answered is more likely misspelt than starting."""
_FIRST_READ_SECONDS = 1

_Answer = TypeVar("_Answer")
_Shape = TypeVar("_Shape", bound=BaseModel)


class Connection:
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 120,
        patience: float = 300,
        retries: int = 5,
        on_notice: Callable[[str], None] = lambda _words: None,
    ):
        self._patience, self._on_notice = patience, on_notice
        self._retries = max(0, retries)
        self._has_answered = False
        self.url = chosen_site(url)
        if token is None:
            token = os.environ.get("WORLDBOARD_TOKEN", "").strip()
            token = token or read_logins().tokens.get(self.url, "")
        self._token = token.strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise InputError("The token holds characters that no token has. Copy it again.")
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        try:
            self._http = httpx.Client(base_url=self.url, headers=headers, timeout=timeout)
        except (ValueError, httpx.InvalidURL):
            # Its own words would quote the proxy's password.
            raise InputError(
                "A proxy in ALL_PROXY, HTTP_PROXY, HTTPS_PROXY or NO_PROXY cannot be used. Give "
                "an address that starts with http://, https:// or socks5://, or unset it."
            ) from None

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def require_token(self, otherwise: str) -> None:
        """Raises InputError, which begins with those words."""
        if not self._token:
            raise InputError(f"{otherwise}. {self._how_to_log_in()}")

    def _how_to_log_in(self) -> str:
        return (
            f"Make a token at {self.url}/account, and give it to `worldboard login {self.url}` or "
            "put it in WORLDBOARD_TOKEN."
        )

    def patiently(self, call: Callable[[], _Answer]) -> _Answer:
        """Repeat a call, for which that is safe, through restarts, rate limits and outages."""
        return self._repeated(call, math.inf, _FIRST_CONTACT_SECONDS)

    def _retrying(self, call: Callable[[], _Answer]) -> _Answer:
        """The same, a few times: for a call that costs little to make again later."""
        return self._repeated(call, self._retries, _FIRST_READ_SECONDS)

    def _repeated(self, call: Callable[[], _Answer], retries: float, at_first: float) -> _Answer:
        outage = Outage(self._on_notice, retries)
        while True:
            try:
                return call()
            except (ApiError, PlatformError) as error:
                most = self._patience if self._has_answered else at_first
                time.sleep(outage.pause_after(error, min(most, self._patience)))

    def _follow(self, link: str) -> str:
        """A link starts at the host's root, and our own address may hold a path."""
        return str(httpx.URL(self.url).join(link))

    def _get(self, shape: type[_Shape], path: str, **query: str | int | None) -> _Shape:
        return self._idempotent(shape, "GET", path, params=given(query))

    def _idempotent(self, shape: type[_Shape], method: str, path: str, **options: Any) -> _Shape:
        """For a call that does and answers the same when it is made twice."""
        return self._retrying(partial(self._call, shape, method, path, **options))

    def _call(self, shape: type[_Shape], method: str, path: str, **options: Any) -> _Shape:
        with self._request(method, path, **options) as response:
            try:
                return shape.model_validate_json(response.read())
            except ValidationError:
                raise ApiError(response.status_code, self._not_ours(response)) from None

    @contextmanager
    def _request(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **options) as response:
                self._has_answered = True
                if not response.is_success:
                    retry_after = pause_asked_by(response)
                    raise ApiError(response.status_code, self._detail(response), retry_after)
                yield response
        except httpx.RequestError as error:
            raise PlatformError(
                f"{self.url} cannot be reached: {str(error) or type(error).__name__}. Check that "
                "the service is running, or name another with `worldboard login URL` or "
                "WORLDBOARD_URL."
            ) from error

    def _detail(self, response: httpx.Response) -> str:
        try:
            detail = Problem.model_validate_json(response.read()).detail
        except ValidationError:
            if response.status_code == 413:
                return f"A proxy in front of {self.url} refused this size. Tell the organiser."
            return self._not_ours(response)
        if response.status_code == 401:
            # The site's own advice is for those who write the header themselves.
            cause = detail.partition(" Make a token")[0]
            return f"{cause} {self._how_to_log_in()}"
        return detail

    def _not_ours(self, response: httpx.Response) -> str:
        answered = f"{self.url} answered {response.status_code} {response.reason_phrase}"
        if moved := response.next_request:
            site = str(moved.url).partition("/api/v1")[0].partition("/healthz")[0]
            return (
                f"{answered}, which leads to {moved.url}. If the site is there, give {site} to "
                "`worldboard login`, or put it in WORLDBOARD_URL."
            )
        return (
            f"{answered}, and not as Worldboard does. Check the address, from `worldboard login` "
            "or WORLDBOARD_URL."
        )


def chosen_site(url: str | None) -> str:
    """The one given, else that of the environment, else that of the last login."""
    url = url or os.environ.get("WORLDBOARD_URL", "").strip() or read_logins().site
    return site_address(url or DEFAULT_URL)


def given(query: Mapping[str, str | int | None]) -> dict[str, str | int] | None:
    """None for an empty one, which would replace the query of a path."""
    return {name: value for name, value in query.items() if value is not None} or None


def route(*parts: str) -> str:
    quoted = (quote(part, safe="", errors="replace") for part in parts)
    return "/".join(("/api/v1", *quoted))
