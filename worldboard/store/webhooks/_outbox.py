"""What a worker does with deliveries: claim one, settle how it went, and collect old ones."""

import random
import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlmodel import Session, col, delete, func, select, update

from worldboard.errors import InputError
from worldboard.store._clock import database_time
from worldboard.store._site import Site
from worldboard.store.tables import Delivery, Webhook
from worldboard.store.webhooks import _clearance, _secrets

_PAUSE_SECONDS = (5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600)
MOST_ATTEMPTS = len(_PAUSE_SECONDS) + 1
_CLAIM_SECONDS = 30
"""Longer than an attempt may take. If its worker dies, another takes it after this."""
_KEPT_DAYS = 30


@dataclass(frozen=True)
class Attempt:
    """A request that is signed, and cleared to be sent now."""

    delivery: Delivery
    url: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)


def waiting(site: Site, most: int) -> list[str]:
    """The ids of webhooks with a delivery that is due. Those that have been failing come last."""
    with site.reading() as session:
        due = select(Delivery.webhook_id).where(col(Delivery.due_at) <= _now(session))
        order = func.max(Delivery.attempts), func.min(Delivery.due_at)
        return list(session.exec(due.group_by(Delivery.webhook_id).order_by(*order).limit(most)))


def claim(site: Site, webhook_id: str) -> Attempt | None:
    """Its oldest that is due. None if there is none, or if that one may not be sent now."""
    with site.writing() as session:
        moment = _now(session)
        due = (
            select(Delivery, Webhook, _clearance.is_vouched_for())
            .join(Webhook)
            .where(Delivery.webhook_id == webhook_id, col(Delivery.due_at) <= moment)
            .order_by(col(Delivery.created_at))
            .limit(1)
        )
        found = session.exec(due.with_for_update(skip_locked=True, of=Delivery)).first()
        if found is None:
            return None
        delivery, webhook, vouched_for = found
        delivery.attempts += 1
        delivery.due_at = moment + timedelta(seconds=_CLAIM_SECONDS)
    try:
        secret = _clearance.secret_if_clear(site, webhook, vouched_for=vouched_for)
    except InputError as obstacle:
        # Tried again like any other, as the organiser may yet mend it.
        settle(site, delivery, f"Not sent. {obstacle}", delivered=False)
        return None
    headers = _secrets.signed_headers(secret, delivery.id, int(time.time()), delivery.body)
    return Attempt(delivery, webhook.url, headers)


def settle(
    site: Site, delivery: Delivery, outcome: str, *, delivered: bool, may_retry: bool = True
) -> None:
    """A failure that comes late changes nothing. A test is tried once."""
    is_last = delivery.attempts >= MOST_ATTEMPTS or delivery.submission_id is None or not may_retry
    same = update(Delivery).where(col(Delivery.id) == delivery.id)
    if not delivered:
        same = same.filter_by(attempts=delivery.attempts, state="pending")
    with site.writing() as session:
        after: dict[str, Any] = {"state": "delivered" if delivered else "failed", "due_at": None}
        if not (delivered or is_last):
            # Spread out, so that a receiver that comes back does not meet all at once.
            pause = _PAUSE_SECONDS[delivery.attempts - 1] * random.uniform(1, 1.1)
            after = {"due_at": _now(session) + timedelta(seconds=pause)}
        session.exec(same.values(outcome=outcome, **after))


def collect(site: Site) -> None:
    """Forget old deliveries. One that is still pending stays."""
    with site.writing() as session:
        before = _now(session) - timedelta(days=_KEPT_DAYS)
        old = select(Delivery.id).where(Delivery.state != "pending", Delivery.created_at < before)
        unclaimed = old.correlate(None).with_for_update(skip_locked=True)
        session.exec(delete(Delivery).where(col(Delivery.id).in_(unclaimed)))


def _now(session: Session) -> datetime:
    return database_time(session.connection())
