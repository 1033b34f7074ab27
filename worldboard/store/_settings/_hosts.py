"""Settings in which the organiser lists the hosts that the site may call."""

import re

import httpx

_PORT = r"[1-5]?[0-9]{1,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5]"
HOST = rf"[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:({_PORT}))?"
_ORIGIN = re.compile(rf"(https?://)?{HOST}/?")


def listed(setting: str) -> list[str]:
    return [each for each in setting.replace(",", " ").split() if each != "none"]


def check_origins(setting: str) -> str:
    """Gives it in lower case. Raises ValueError."""
    if not all(map(_is_origin, listed(setting.lower()))):
        raise ValueError("give each as host, host:port or http://host:port")
    return setting.lower()


def url_of(entry: str) -> httpx.URL:
    """Without its path. It is HTTPS unless the entry says otherwise."""
    scheme, _, rest = entry.rpartition("://")
    return httpx.URL(f"{scheme or 'https'}://{rest.partition('/')[0]}")


def origin_of(url: httpx.URL) -> str:
    """The scheme, host and port, spelt one way."""
    return f"{url.scheme}://{url.netloc.decode()}"


def origins(setting: str) -> list[str]:
    return list(dict.fromkeys(origin_of(url_of(each)) for each in listed(setting)))


def _is_origin(entry: str) -> bool:
    try:
        return bool(_ORIGIN.fullmatch(entry) and url_of(entry).host)
    except (httpx.InvalidURL, UnicodeError):
        return False
