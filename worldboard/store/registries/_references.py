"""Reads the name of an image, and finds its registry among those that the organiser lists."""

import re
from dataclasses import dataclass, field

import httpx

from worldboard.store._settings._hosts import listed, url_of
from worldboard.store._settings._uploads import UploadSettings
from worldboard.store.registries._errors import ImageRefused

_DOCKER_HUB = "docker.io"
_DOCKER_HUB_API = "registry-1.docker.io"
_DOCKER_HUB_NAMES = (_DOCKER_HUB, _DOCKER_HUB_API, "index.docker.io")
_LONGEST = 500
_WORD = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(
    r"(?:(?P<host>localhost|[\w-]+(?:\.[\w-]+)+(?::\d+)?|[\w-]+:\d+)/)?"
    rf"(?P<repository>{_WORD}(?:/{_WORD})*)"
    r"(?::(?P<tag>\w[\w.-]{0,127}))?(?:@(?P<digest>sha256:[0-9a-f]{64}))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Reference:
    host: str
    repository: str
    tag: str | None
    digest: str | None
    origin: httpx.URL
    login: tuple[str, str] | None = field(repr=False)

    def __str__(self) -> str:
        name = f"{self.host}/{self.repository}"
        return f"{name}:{self.tag}" if self.tag else name

    @property
    def version(self) -> str:
        """A digest wins over a tag, as it does in Docker."""
        return self.digest or self.tag or ""


def offered(settings: UploadSettings) -> list[str]:
    """What a reference may start with."""
    return [each.rpartition("://")[2].rstrip("/") for each in listed(settings.image_registries)]


def parse(settings: UploadSettings, text: str) -> Reference:
    """Raises ImageRefused."""
    if not offered(settings):
        raise ImageRefused(
            "This site takes no images by reference. Upload the archive from `docker save`, or "
            "ask the organiser to list a registry in WORLDBOARD_IMAGE_REGISTRIES."
        )
    if len(text) > _LONGEST or not (parts := _REFERENCE.fullmatch(text)):
        raise ImageRefused(
            f"{text[:100]!r} is not the name of an image. Give REGISTRY/NAME:TAG or "
            "REGISTRY/NAME@sha256:DIGEST, with NAME in lower case."
        )
    host, repository = _usual((parts["host"] or _DOCKER_HUB).lower()), parts["repository"]
    if host == _DOCKER_HUB and "/" not in repository:
        repository = f"library/{repository}"
    for entry, start in zip(listed(settings.image_registries), offered(settings), strict=True):
        listed_host, _, path = start.partition("/")
        if _usual(listed_host) == host and (not path or f"{repository}/".startswith(f"{path}/")):
            tag = parts["tag"] or (None if parts["digest"] else "latest")
            login = _login(settings, host)
            return Reference(host, repository, tag, parts["digest"], _api_of(entry), login)
    raise ImageRefused(
        f"This site takes no images from {host}/{repository}. Push it to "
        f"{' or '.join(offered(settings))}, or upload the archive from `docker save`."
    )


def _api_of(entry: str) -> httpx.URL:
    url = url_of(entry)
    return url.copy_with(host=_DOCKER_HUB_API) if _is_hub(url.netloc.decode()) else url


def _login(settings: UploadSettings, host: str) -> tuple[str, str] | None:
    for entry in settings.registry_logins.split():
        where, _, secret = entry.partition("=")
        if _usual(where) == host:
            user, _, password = secret.partition(":")
            return user, password
    return None


def _is_hub(host: str) -> bool:
    return host in _DOCKER_HUB_NAMES


def _usual(host: str) -> str:
    return _DOCKER_HUB if _is_hub(host) else host
