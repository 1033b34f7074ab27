"""People's goes at episodes."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel

from worldboard.store.tables._base import now


class Play(SQLModel, table=True):
    """A person's go at a `dev` episode. Judging its calls again gives the rest of its state."""

    __table_args__ = (Index(None, "version_id", "counts"),)

    id: str = Field(primary_key=True)
    version_id: int = Field(foreign_key="version.id")
    position: int
    user_id: int | None = Field(foreign_key="account.id", index=True)
    browser: str = Field(index=True)
    """A random key in the cookie. A guest's play belongs to whoever holds it."""
    counts: bool
    """It is a logged-in player's first attempt at the episode. Others are practice."""
    calls: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)
    score: float | None = None
    """None until it has ended."""
    note: str | None = None
    touched_at: datetime = Field(default_factory=now)


class HumanScore(SQLModel, table=True):
    """A board's human row, as the last play that counted left it."""

    __tablename__ = "human_score"

    version_id: int = Field(foreign_key="version.id", primary_key=True)
    row: dict[str, Any] = Field(sa_type=JSON)
