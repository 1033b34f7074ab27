"""Teams' webhooks, and the messages to them."""

import secrets
from datetime import datetime

from sqlmodel import Field, SQLModel

from worldboard.store.tables._base import now


class Webhook(SQLModel, table=True):
    id: str = Field(default_factory=lambda: secrets.token_hex(8), primary_key=True)
    team_id: int = Field(foreign_key="team.id", index=True)
    url: str
    encrypted_secret: bytes
    added_by: int = Field(foreign_key="account.id")
    added_at: datetime = Field(default_factory=now)


class Delivery(SQLModel, table=True):
    """One message to one webhook. Its id and body are the same at each attempt."""

    id: str = Field(default_factory=lambda: f"msg_{secrets.token_hex(12)}", primary_key=True)
    webhook_id: str = Field(foreign_key="webhook.id", ondelete="CASCADE", index=True)
    type: str
    submission_id: str | None
    body: str
    created_at: datetime
    state: str = "pending"
    attempts: int = 0
    due_at: datetime | None = Field(index=True)
    """When a worker may take it next. None once it is delivered or has failed."""
    outcome: str | None = None
    """Of the last attempt, in our own words."""
