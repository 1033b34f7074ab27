"""What a team does with its webhooks: add, list, test and remove."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

import httpx
from sqlalchemy.orm import defer
from sqlmodel import Session, col, delete, func, select

from worldboard.errors import ConflictError, InputError, NotFoundError
from worldboard.schemas import webhooks as shapes
from worldboard.store._settings._hosts import origin_of, origins
from worldboard.store._site import Site
from worldboard.store.identity import audit, teams
from worldboard.store.identity.roles import Account
from worldboard.store.tables import Delivery, Membership, Team, User, Webhook, now
from worldboard.store.webhooks import _addresses, _clearance, _events, _secrets

_MOST_PER_TEAM = 5
_DELIVERIES_SHOWN = 20
_TESTS_KEPT = timedelta(minutes=10)
"""After this, a test makes way for the next, so that testing cannot fill the disk."""
_ID = re.compile(r"[0-9a-f]{16}")


def add(site: Site, account: Account, order: shapes.WebhookOrder) -> shapes.NewWebhook:
    """Raises InputError or PlatformError."""
    url = str(_addresses.allowed(site.settings, order.url))
    with site.writing() as session:
        # A user is locked before a team, and the new row refers to both.
        teams.lock_user(session, account.id)
        chosen = teams.chosen_by(session, account.id, order.team)
        team = teams.lock_own(session, account.id, chosen.id)
        _check_room(session, team, url)
        webhook = Webhook(team_id=team.id, url=url, added_by=account.id, encrypted_secret=b"")
        secret = _secrets.give_new(site, webhook)
        session.add(webhook)
        _record(session, "webhook.add", webhook, team)
    described = _described(webhook, team.name, account.name, None, [])
    return shapes.NewWebhook(**dict(described), secret=secret)


def of_user(site: Site, account: Account) -> shapes.WebhookList:
    """Those of all their teams, oldest first."""
    own_teams = select(Membership.team_id).where(Membership.user_id == account.id)
    theirs = (
        select(Webhook, Team.name, User.name, _clearance.is_vouched_for())
        .join(Team, col(Team.id) == Webhook.team_id)
        .join(User, col(User.id) == Webhook.added_by)
        .where(col(Webhook.team_id).in_(own_teams))
        .order_by(col(Webhook.added_at), col(Webhook.id))
    )
    with site.reading() as session:
        rows = session.exec(theirs).all()
        latest = _latest_deliveries(session, [webhook.id for webhook, *_ in rows])
    items = [
        _described(webhook, team, user, _obstacle(site, webhook, vouched_for), latest[webhook.id])
        for webhook, team, user, vouched_for in rows
    ]
    if not account.may_write:
        items = [each.model_copy(update={"url": _without_path(each.url)}) for each in items]
    return shapes.WebhookList(items=items, hosts=origins(site.settings.webhook_hosts))


def send_test(site: Site, account: Account, webhook_id: str) -> shapes.Delivery:
    """Queue a message of type `webhook.test`, unless one waits already. Raises InputError."""
    with site.writing() as session:
        webhook, team = _lock_own(session, account, webhook_id)
        tests = col(Delivery.webhook_id) == webhook.id, col(Delivery.submission_id).is_(None)
        delivery = session.exec(select(Delivery).where(*tests, Delivery.state == "pending")).first()
        if delivery is None:
            old = col(Delivery.created_at) < now() - _TESTS_KEPT
            session.exec(delete(Delivery).where(*tests, old))
            data = shapes.TestedWebhook(id=webhook.id, team=team.name)
            event = shapes.Event(type="webhook.test", timestamp=now(), data=data)
            delivery = _events.enqueue(session, webhook.id, event)
        _record(session, "webhook.test", webhook, team)
    return _described_delivery(delivery)


def remove(site: Site, account: Account, webhook_id: str) -> None:
    """With its deliveries, sent or not. Raises NotFoundError."""
    with site.writing() as session:
        webhook, team = _lock_own(session, account, webhook_id)
        session.delete(webhook)
        _record(session, "webhook.remove", webhook, team)


def _check_room(session: Session, team: Team, url: str) -> None:
    present = session.exec(select(Webhook.url).where(Webhook.team_id == team.id)).all()
    if url in present:
        raise ConflictError(
            f"{team.name} has a webhook to this address. For a new secret, remove it first."
        )
    if len(present) >= _MOST_PER_TEAM:
        raise ConflictError(
            f"{team.name} has reached the limit of {_MOST_PER_TEAM} webhooks. Remove one first."
        )


def _lock_own(session: Session, account: Account, webhook_id: str) -> tuple[Webhook, Team]:
    if _ID.fullmatch(webhook_id):
        own = select(Webhook).join(Membership, col(Membership.team_id) == Webhook.team_id)
        own = own.where(Webhook.id == webhook_id, Membership.user_id == account.id)
        if webhook := session.exec(own.with_for_update(key_share=True, of=Webhook)).first():
            return webhook, session.get_one(Team, webhook.team_id)
    raise NotFoundError(
        "Your teams have no webhook with this id. `worldboard webhook list` gives their ids."
    )


def _record(session: Session, action: str, webhook: Webhook, team: Team) -> None:
    audit.record(session, action, webhook.id, f"of {team.name}, to {_without_path(webhook.url)}")


def _without_path(url: str) -> str:
    """Some receivers use the path as a password."""
    return origin_of(httpx.URL(url))


def _obstacle(site: Site, webhook: Webhook, vouched_for: bool) -> str | None:
    try:
        _clearance.secret_if_clear(site, webhook, vouched_for=vouched_for)
    except InputError as obstacle:
        return str(obstacle)
    return None


def _latest_deliveries(
    session: Session, webhook_ids: Sequence[str]
) -> dict[str, list[shapes.Delivery]]:
    newest_first = col(Delivery.created_at).desc(), col(Delivery.id)
    nth = func.row_number().over(partition_by=col(Delivery.webhook_id), order_by=newest_first)
    numbered = select(Delivery.id, nth.label("nth"))
    each = numbered.where(col(Delivery.webhook_id).in_(webhook_ids)).subquery()
    shown = select(Delivery).join(each, each.c.id == Delivery.id)
    shown = shown.where(each.c.nth <= _DELIVERIES_SHOWN).order_by(*newest_first)
    latest = defaultdict(list)
    for row in session.exec(shown.options(defer(Delivery.body))):  # type: ignore[arg-type]
        latest[row.webhook_id].append(_described_delivery(row))
    return latest


def _described(
    webhook: Webhook, team: str, user: str, obstacle: str | None, deliveries: list[shapes.Delivery]
) -> shapes.Webhook:
    return shapes.Webhook(
        id=webhook.id,
        team=team,
        url=webhook.url,
        added_by=user,
        added_at=webhook.added_at,
        obstacle=obstacle,
        deliveries=deliveries,
    )


def _described_delivery(row: Delivery) -> shapes.Delivery:
    same = ("id", "type", "created_at", "state", "attempts", "outcome", "due_at")
    fields = {name: getattr(row, name) for name in same}
    return shapes.Delivery(**fields, submission=row.submission_id)
