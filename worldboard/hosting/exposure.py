"""Settings that are fine on one's own machine, and a risk once others can reach the site."""

import ipaddress
import logging

from worldboard.store import Settings

log = logging.getLogger("worldboard")


def risks(settings: Settings) -> list[str]:
    """Each says what to change."""
    found = []
    if not settings.proxies:
        found.append(
            "Passwords and tokens travel as plain HTTP. Put the site behind a proxy that speaks "
            "HTTPS, and set WORLDBOARD_PROXIES=1."
        )
    if not settings.rate_limits:
        found.append("Nothing slows the guessing of passwords. Unset WORLDBOARD_RATE_LIMITS.")
    return found


def warn(settings: Settings, host: str) -> None:
    if _is_loopback(host):
        return
    found = risks(settings)
    if settings.proxies:
        found.append(
            "Whoever reaches this port past the proxy can claim any address. Let only the proxy in."
        )
    for risk in found:
        log.warning("Listening on %s, beyond loopback. %s", host, risk)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
