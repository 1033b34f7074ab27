"""Reads from one repository: tokens, redirects, and where a registry may not send us."""

import base64
import ipaddress
import json
import logging
import re
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from urllib.request import parse_http_list, parse_keqv_list

import httpx

from worldboard.store._settings._hosts import origin_of, origins
from worldboard.store._settings._uploads import UploadSettings
from worldboard.store.registries._errors import ImageRefused, RegistryOutage
from worldboard.store.registries._references import Reference

_MOST_REDIRECTS = 5
_LARGEST_TOKEN_ANSWER = 256 * 1024
_SILENCE_SECONDS = 30
_CONNECT_SECONDS = 5
_TOKEN = re.compile(r"[!-~]+")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")

log = logging.getLogger(__name__)


class Session:
    def __init__(
        self,
        settings: UploadSettings,
        reference: Reference,
        seconds: float,
        checkpoint: Callable[[], None] = lambda: None,
    ) -> None:
        self.reference = reference
        self._trusted = {*origins(settings.registry_backends), origin_of(reference.origin)}
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._checkpoint = checkpoint
        self._authorization: str | None = None
        # Connections go to addresses that were checked, so none may serve a second host's name.
        self._transport = httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))

    def close(self) -> None:
        self._transport.close()

    def outage(self, cause: str) -> RegistryOutage:
        return RegistryOutage(self.reference.host, cause)

    def stream(self, path: str, most: int, accept: str = "*/*") -> Iterator[bytes]:
        """What the repository has at `path`. It stops once it is past `most` bytes."""
        url = self.reference.origin.join(f"/v2/{self.reference.repository}/{path}")
        with self._outages():
            response = self._get(url, accept, self._authorization)
            # Also in the middle of a pull, as a token may last only a minute.
            if response.status_code == 401 and self._is_registry(response):
                response.close()
                self._authorization = self._answer(response.headers.get_list("WWW-Authenticate"))
                response = self._get(url, accept, self._authorization)
            with closing(response):
                self._check(response, path)
                yield from self._body(response, most)

    def _check(self, response: httpx.Response, path: str) -> None:
        status = response.status_code
        if status == 200:
            return
        if self._is_registry(response) and status in (400, 401, 403, 404):
            raise self._missing(path)
        raise self.outage(f"is busy or failing (it answered {status})")

    def _missing(self, path: str = "") -> ImageRefused:
        if path.startswith("blobs/"):
            return ImageRefused(
                f"The registry has lost a piece of {self.reference}, {path.removeprefix('blobs/')}."
                " Push the image again, and submit it."
            )
        digest = path.partition("manifests/sha256:")[2]
        name = f"{self.reference}@sha256:{digest}" if digest else self.reference
        return ImageRefused(
            f"The registry has no image {name} that this site may read. Check the name and the "
            "tag, that it is pushed, and that it is public."
        )

    def _answer(self, challenges: list[str]) -> str | None:
        login = self.reference.login
        basic = f"Basic {base64.b64encode(':'.join(login).encode()).decode()}" if login else None
        for challenge in challenges:
            scheme, _, rest = challenge.partition(" ")
            if scheme.lower() == "bearer":
                pairs = [pair for pair in parse_http_list(rest) if pair.partition("=")[2]]
                terms = {name.lower(): value for name, value in parse_keqv_list(pairs).items()}
                return f"Bearer {self._fetch_token(terms, basic)}"
        return basic

    def _fetch_token(self, terms: dict[str, str], basic: str | None) -> str:
        wanted = {"scope": f"repository:{self.reference.repository}:pull"}
        if "service" in terms:
            wanted["service"] = terms["service"]
        url = httpx.URL(terms.get("realm", "")).copy_merge_params(wanted)
        with closing(self._get(url, "application/json", basic)) as response:
            if response.status_code == 401 and basic:
                raise self.outage("does not accept this site's log-in")
            if response.status_code in (400, 401, 403, 404):
                raise self._missing()
            body = b"".join(self._body(response, _LARGEST_TOKEN_ANSWER))
        try:
            granted = json.loads(body)
            token: str = granted.get("token") or granted["access_token"]
            if response.status_code == 200 and _TOKEN.fullmatch(token):
                return token
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            pass
        raise self.outage(f"gives no token (it answered {response.status_code})")

    def _get(self, url: httpx.URL, accept: str, authorization: str | None) -> httpx.Response:
        home = origin_of(url)
        for _ in range(1 + _MOST_REDIRECTS):
            headers = {"Accept": accept, "Accept-Encoding": "identity", "User-Agent": "worldboard"}
            if authorization and origin_of(url) == home:
                headers["Authorization"] = authorization
            response = self._send(url, headers)
            if not response.has_redirect_location:
                return response
            response.close()
            url = url.join(response.headers["Location"])
        raise self.outage(f"redirects more than {_MOST_REDIRECTS} times")

    def _send(self, url: httpx.URL, headers: dict[str, str]) -> httpx.Response:
        *others, last = [url.host] if origin_of(url) in self._trusted else self._public(url)
        for address in others:
            try:
                return self._send_to(address, url, headers)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return self._send_to(last, url, headers)

    def _send_to(self, address: str, url: httpx.URL, headers: dict[str, str]) -> httpx.Response:
        silence = min(_SILENCE_SECONDS, self._seconds_left())
        timeout = httpx.Timeout(silence, connect=min(silence, _CONNECT_SECONDS))
        request = httpx.Request(
            "GET",
            url.copy_with(host=address),
            headers=headers | {"Host": url.netloc.decode()},
            extensions={"timeout": timeout.as_dict(), "sni_hostname": url.raw_host.decode()},
        )
        response = self._transport.handle_request(request)
        response.request = httpx.Request("GET", url)
        return response

    def _public(self, url: httpx.URL) -> list[str]:
        """Looked up once and connected to as they are, so that a name cannot change its mind."""
        if url.scheme == "https" and url.host:
            found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
            addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
            if all(map(_is_public, addresses)):
                return addresses
        log.error(
            "%s sent us to %r, which is not public HTTPS. If it is yours, list it in "
            "WORLDBOARD_REGISTRY_BACKENDS.",
            *(self.reference.host, origin_of(url)),
        )
        raise ImageRefused(
            f"The registry {self.reference.host} sent this site to an address that is private or "
            "not HTTPS, and that the organiser has not listed in WORLDBOARD_REGISTRY_BACKENDS. "
            "Tell the organiser, or upload the archive from `docker save`."
        )

    def _body(self, response: httpx.Response, most: int) -> Iterator[bytes]:
        for data in response.iter_raw():
            self._seconds_left()
            yield data
            if (most := most - len(data)) < 0:
                return

    def _seconds_left(self) -> float:
        self._checkpoint()
        if (left := self._deadline - time.monotonic()) <= 0:
            raise self.outage(f"took more than {self._seconds:g} seconds")
        return left

    def _is_registry(self, response: httpx.Response) -> bool:
        return origin_of(response.request.url) == origin_of(self.reference.origin)

    @contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except (httpx.TransportError, socket.gaierror) as error:
            log.warning("%s cannot be reached: %r", self.reference.host, error)
            raise self.outage(f"cannot be reached ({type(error).__name__})") from error
        except (httpx.InvalidURL, OverflowError, UnicodeError) as error:
            raise self.outage("sent this site to something that is no address") from error


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast
