"""A webhook's secret: how it is kept, and how it signs by the Standard Webhooks specification."""

import base64
import hmac
import secrets

from worldboard.store._site import Site
from worldboard.store._vault import Vault
from worldboard.store.tables import Webhook

_PREFIX = "whsec_"


def give_new(site: Site, webhook: Webhook) -> str:
    """Raises PlatformError."""
    secret = _PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook.encrypted_secret = _vaults(site)[0].seal(secret, _binding(site, webhook))
    return secret


def of(site: Site, webhook: Webhook) -> str | None:
    """None if it was kept under another vault key. Raises PlatformError."""
    binding = _binding(site, webhook)
    opened = (vault.open(webhook.encrypted_secret, binding) for vault in _vaults(site))
    return next(filter(None, opened), None)


def signed_headers(secret: str, message_id: str, timestamp: int, body: str) -> dict[str, str]:
    key = base64.b64decode(secret.removeprefix(_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.{body}".encode(), "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }


def _vaults(site: Site) -> list[Vault]:
    """Roles that share no vault key do share the site's own secret, which then stands in."""
    settings = site.settings
    stand_in = Vault(settings.model_copy(update={"vault_key": site.secret.hex()}))
    return [Vault(settings), stand_in] if settings.vault_key or settings.config_dir else [stand_in]


def _binding(site: Site, webhook: Webhook) -> list[str]:
    return [site.id, "webhook", webhook.id, webhook.url]
