"""Whether a webhook may be sent to now. What held when it was added may have changed."""

from sqlalchemy import ColumnElement
from sqlmodel import col, select

from worldboard.errors import ConflictError
from worldboard.store._site import Site
from worldboard.store.tables import Membership, User, Webhook
from worldboard.store.webhooks import _addresses, _secrets


def is_vouched_for() -> ColumnElement[bool]:
    """A condition on a webhook. Else one who has left the team would go on hearing its scores."""
    member = select(Membership).join(User, col(User.id) == Membership.user_id)
    present = member.where(
        Membership.team_id == Webhook.team_id,
        Membership.user_id == Webhook.added_by,
        col(User.suspended_at).is_(None),
    )
    return present.correlate(Webhook).exists()


def secret_if_clear(site: Site, webhook: Webhook, *, vouched_for: bool) -> str:
    """Raises InputError, with what stands in the way. Raises PlatformError."""
    _addresses.allowed(site.settings, webhook.url)
    if not vouched_for:
        raise ConflictError(
            "Whoever added this webhook has left the team or is suspended. Remove it, and add it "
            "again if it is still the team's."
        )
    if (secret := _secrets.of(site, webhook)) is None:
        raise ConflictError(
            "This webhook's secret was kept under another vault key. Ask the organiser to give "
            "all roles that key, or remove the webhook and add it again."
        )
    return secret
