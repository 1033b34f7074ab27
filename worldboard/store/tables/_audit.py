"""The audit log."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from worldboard.store.tables._base import now


class AuditEvent(SQLModel, table=True):
    """It has no foreign keys, so that writing one waits for no lock on an account."""

    __tablename__ = "audit_event"

    id: int = Field(default=None, primary_key=True)
    at: datetime = Field(default_factory=now)
    actor_id: int | None = Field(index=True)
    subject_id: int | None = Field(index=True)
    """The user whom it concerns."""
    token_id: int | None
    action: str
    target: str
    detail: str
    via: str
    address: str
    refused: bool
