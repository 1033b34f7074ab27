"""A rendered body, and its forms on the wire: plain, in gzip, or 304."""

import gzip
import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug.http import parse_accept_header, parse_etags

Headers = list[tuple[str, str]]

OFFER = "worldboard.offer"
"""Where in the environment a view leaves its `Offer`."""

_OF_THE_BODY = ("Content-Type", "Content-Disposition")


@dataclass(frozen=True)
class Rendering:
    body: bytes
    headers: Headers
    holds_secret: bool
    """Such as a CSRF token, which the size of a compressed page could give away."""

    @cached_property
    def tag(self) -> str:
        """Of the content, so that every process and machine gives the same."""
        return hashlib.sha256(self.body).hexdigest()[:32]

    @cached_property
    def packed(self) -> bytes:
        return gzip.compress(self.body, compresslevel=5, mtime=0)


@dataclass(frozen=True)
class Offer:
    """A view's word that its answer stands while nothing is committed."""

    rendering: Rendering
    endpoint: str
    until: float
    """In seconds since 1970."""
    is_logged_in: bool
    """The request's cookie is one person's, so a cookie that the answer sets is theirs too."""


class Answer:
    """An offer with the headers that Flask gave it, the security headers among them."""

    def __init__(self, offer: Offer, headers: Headers, epoch: int) -> None:
        self.rendering, self.endpoint, self.until = offer.rendering, offer.endpoint, offer.until
        self.epoch = epoch
        self._headers = [pair for pair in headers if pair[0] != "Content-Length"]

    def send(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        rendering = self.rendering
        in_gzip = not rendering.holds_secret and _takes_gzip(environ.get("HTTP_ACCEPT_ENCODING"))
        tag = f"{rendering.tag}-gzip" if in_gzip else rendering.tag
        headers = [*self._headers, ("ETag", f'"{tag}"')]
        if (held := environ.get("HTTP_IF_NONE_MATCH")) and parse_etags(held).contains_weak(tag):
            start_response("304 NOT MODIFIED", [it for it in headers if it[0] not in _OF_THE_BODY])
            return []
        body = rendering.packed if in_gzip else rendering.body
        if in_gzip:
            headers.append(("Content-Encoding", "gzip"))
        headers.append(("Content-Length", str(len(body))))
        start_response("200 OK", headers)
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]


@lru_cache(maxsize=64)
def _takes_gzip(accepted: str | None) -> bool:
    return parse_accept_header(accepted).quality("gzip") > 0
