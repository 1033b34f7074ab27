"""Settings that are fine on one's own machine, and a risk once others can reach the site."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from worldboard.store import Settings
from worldboard.store._settings._accounts import is_loopback

log = logging.getLogger("worldboard")


@dataclass(frozen=True)
class Risk:
    danger: str
    fix: str


def risks(settings: Settings) -> Iterator[Risk]:
    if not settings.proxies or (settings.public_url or "").startswith("http://"):
        yield Risk(
            "Passwords and tokens may travel as plain HTTP.",
            "Put the site behind a proxy that speaks HTTPS, and set WORLDBOARD_PROXIES=1 and an "
            "https:// WORLDBOARD_PUBLIC_URL.",
        )
    if not settings.rate_limits:
        yield Risk("Nothing slows the guessing of passwords.", "Unset WORLDBOARD_RATE_LIMITS.")
    if settings.registration == "open" and "registration" not in settings.model_fields_set:
        yield Risk(
            "Anyone may sign up, and so run code on the workers.",
            "Set WORLDBOARD_REGISTRATION to invitation, oidc or closed, or to open if you mean it.",
        )
    if (settings.smtp_url or "").startswith("smtp+plain:"):
        yield Risk(
            "Mail, with its reset links, is sent unencrypted.",
            "Unless the mail server is on this machine, use smtp:// or smtps://.",
        )


def warn(settings: Settings, host: str) -> None:
    if not is_loopback(host):
        for risk in risks(settings):
            log.warning("Listening on %s, beyond loopback. %s %s", host, risk.danger, risk.fix)
