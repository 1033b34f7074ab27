"""Boards, as ranking left them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel

from worldboard.store.tables._base import now


class Entry(SQLModel, table=True):
    """A row of a board, as the last ranking left it."""

    __table_args__ = (Index(None, "version_id", "place"),)

    submission_id: str = Field(foreign_key="submission.id", primary_key=True)
    version_id: int = Field(foreign_key="version.id")
    place: int
    """Written, but never read: each view's order is in its `Ranking.places`."""
    rank: int
    best: int
    worst: int
    attempts: int
    team_attempts: int = 0


class Ranking(SQLModel, table=True):
    """One view of a board, as the last worker to rank it left it."""

    version_id: int = Field(foreign_key="version.id", primary_key=True)
    view: str = Field(primary_key=True)
    revision: int
    """Of the board that was ranked."""
    places: list[list[Any]] = Field(sa_type=JSON)
    leads: bytes
    """A deflated bit matrix over `places`: a row is significantly better than its set columns."""
    separates: bool
    runs_needed: int | None


class Snapshot(SQLModel, table=True):
    """A board as it once stood. Written once, and never changed."""

    id: str = Field(primary_key=True)
    version_id: int = Field(foreign_key="version.id", index=True)
    label: str
    sealed: bool
    blob: str
    taken_at: datetime = Field(default_factory=now)
