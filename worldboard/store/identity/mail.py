"""Sends mail through the site's SMTP server."""

import smtplib
import ssl
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import unquote, urlsplit

from worldboard.errors import PlatformError
from worldboard.store._settings import Settings
from worldboard.store._settings._accounts import is_loopback

_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
_PATIENCE_SECONDS = 15


def send(settings: Settings, to: str, subject: str, text: str) -> None:
    """Raises PlatformError."""
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = settings.mail_from, to, subject
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=urlsplit(settings.public_url or "").hostname)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text, cte="quoted-printable")
    url = urlsplit(settings.smtp_url or "")
    host, port = url.hostname or "", url.port or _PORTS[url.scheme]
    try:
        with _connect(url.scheme, host, port) as server:
            if url.scheme == "smtp" and not is_loopback(host):
                server.starttls(context=ssl.create_default_context())
            if url.username:
                server.login(unquote(url.username), unquote(url.password or ""))
            server.send_message(message)
    except (OSError, UnicodeError) as error:
        raise PlatformError(
            f"The mail server at {host}:{port} did not take a message: {error}. "
            "Check WORLDBOARD_SMTP_URL."
        ) from error


def _connect(scheme: str, host: str, port: int) -> smtplib.SMTP:
    if scheme == "smtps":
        # smtplib's own context checks no certificate.
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(host, port, timeout=_PATIENCE_SECONDS, context=context)
    return smtplib.SMTP(host, port, timeout=_PATIENCE_SECONDS)
