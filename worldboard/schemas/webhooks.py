"""A team's webhooks, and what is sent to them."""

from datetime import datetime
from typing import Literal

from worldboard.schemas._shape import Shape
from worldboard.schemas._submissions import Status
from worldboard.schemas._versions import Order

EventType = Literal[
    "submission.succeeded", "submission.failed", "submission.cancelled", "webhook.test"
]


class WebhookOrder(Order):
    url: str
    """On one of the hosts that the organiser lists."""
    team: str | None = None
    """One of your teams. Your default, if left out."""


class Delivery(Shape):
    id: str
    """Its `webhook-id` header, which is the same at each attempt."""
    type: EventType
    submission: str | None
    created_at: datetime
    state: Literal["pending", "delivered", "failed"]
    attempts: int
    outcome: str | None
    """Of the last attempt that ended."""
    due_at: datetime | None
    """When it is tried next, if it is pending."""


class Webhook(Shape):
    id: str
    team: str
    url: str
    """Without its path, for a token that may only read."""
    added_by: str
    added_at: datetime
    obstacle: str | None
    """Why nothing can be sent to it now, and what to do."""
    deliveries: list[Delivery]
    """The latest, newest first."""


class NewWebhook(Webhook):
    secret: str
    """It signs each message, and cannot be shown again."""


class WebhookList(Shape):
    items: list[Webhook]
    hosts: list[str]
    """What an address may start with. Empty if the site sends no webhooks."""


class EndedSubmission(Shape):
    id: str
    status: Status
    name: str
    team: str
    benchmark: str
    version: int
    private: bool
    rerun_of: str | None
    score: float | None
    ci: tuple[float, float] | None
    error: str | None
    url: str | None
    """Its page, if the site knows its own address."""


class TestedWebhook(Shape):
    id: str
    team: str


class Event(Shape):
    """The body of a message."""

    type: EventType
    timestamp: datetime
    data: EndedSubmission | TestedWebhook
