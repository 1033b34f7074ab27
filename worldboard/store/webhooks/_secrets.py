"""A webhook's secret: how it is kept, and how it signs by the Standard Webhooks specification."""

import base64
import hmac
import secrets

from sqlmodel import Session, select

from worldboard.store._settings import Settings
from worldboard.store._site import Site
from worldboard.store._vault import Vault
from worldboard.store.tables import Installation, Webhook

_PREFIX = "whsec_"


def give_new(site: Site, webhook: Webhook) -> str:
    """Raises PlatformError."""
    secret = _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook.encrypted_secret = _vaults(site)[0].seal(secret, _binding(site.id, webhook))
    return secret


def of(site: Site, webhook: Webhook) -> str | None:
    """None if it was kept under another vault key. Raises PlatformError."""
    return _opened(webhook, site.id, _vaults(site))


def count_secrets(session: Session, settings: Settings, vault: Vault | None) -> tuple[int, int]:
    """All that are stored, and those of them that cannot be opened. It needs no open site."""
    if (site := session.get(Installation, Installation.ONLY)) is None:
        return 0, 0
    vaults = [*filter(None, [vault]), _stand_in(settings, site.secret)]
    opened = [_opened(each, site.site_id, vaults) for each in session.exec(select(Webhook))]
    return len(opened), opened.count(None)


def signed_headers(secret: str, message_id: str, timestamp: int, body: str) -> dict[str, str]:
    key = base64.b64decode(secret.removeprefix(_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.{body}".encode(), "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


def _opened(webhook: Webhook, site_id: str, vaults: list[Vault]) -> str | None:
    opened = (vault.open(webhook.encrypted_secret, _binding(site_id, webhook)) for vault in vaults)
    return next(filter(None, opened), None)


def _vaults(site: Site) -> list[Vault]:
    """The first seals. The stand-in is always among them, for secrets from before a vault key."""
    settings, stand_in = site.settings, _stand_in(site.settings, site.secret.hex())
    return [Vault(settings), stand_in] if settings.vault_key or settings.config_dir else [stand_in]


def _stand_in(settings: Settings, site_secret: str) -> Vault:
    """Roles that share no vault key do share the site's own secret."""
    return Vault(settings.model_copy(update={"vault_key": site_secret}))


def _binding(site_id: str, webhook: Webhook) -> list[str]:
    return [site_id, "webhook", webhook.id, webhook.url]
