"""Which addresses the site may call."""

import httpx

from worldboard.errors import ConflictError, InputError
from worldboard.store._settings import Settings
from worldboard.store._settings._hosts import origin_of, origins

_LONGEST_ADDRESS = 2000


def allowed(settings: Settings, address: str) -> httpx.URL:
    """Raises InputError, which quotes no more than the host: the rest may be a secret."""
    if not (hosts := origins(settings.webhook_hosts)):
        raise ConflictError(
            "This site sends no webhooks. Ask the organiser to list your host in "
            "WORLDBOARD_WEBHOOK_HOSTS."
        )
    url = _parse(address.strip(), example=f"{hosts[0]}/worldboard")
    if url.userinfo:
        raise InputError(
            "The address holds a user name or password. Leave that out, and check each "
            "message's signature instead."
        )
    if origin_of(url) not in hosts:
        raise InputError(
            f"This site sends no webhooks to {origin_of(url)[:100]}. Use {' or '.join(hosts)}, or "
            "ask the organiser to list it in WORLDBOARD_WEBHOOK_HOSTS."
        )
    return url


def _parse(address: str, example: str) -> httpx.URL:
    if address.isprintable() and " " not in address:
        try:
            # Twice, as httpx drops a default port only once the scheme is in lower case.
            url = httpx.URL(address).copy_with(fragment=None)
            is_whole = url.scheme in ("http", "https") and url.host
        except (httpx.InvalidURL, UnicodeError):
            is_whole = False
        if is_whole and len(str(url)) > _LONGEST_ADDRESS:
            raise InputError(
                f"The address is longer than {_LONGEST_ADDRESS:,} characters. Give a shorter one."
            )
        if is_whole:
            return url
    raise InputError(f"That is no web address. Give it whole and with no spaces, as in {example}.")
