"""Benchmark versions, and the orders that make them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, UniqueConstraint
from sqlmodel import Field, SQLModel

from worldboard.schemas import State
from worldboard.store.tables._base import now


class Version(SQLModel, table=True):
    """A benchmark version. Nothing that decides a score ever changes."""

    __table_args__ = (UniqueConstraint("slug", "number"),)

    id: int = Field(default=None, primary_key=True)
    slug: str
    number: int
    track: str
    digest: str
    """Also the key of the manifest's blob."""
    title: str
    description: str
    hidden: bool
    tasks: int
    runs: int
    aggregate: str
    floor: float
    ceiling: float
    limits: dict[str, Any] = Field(sa_type=JSON)
    edition: int | None = None
    """Of the shipped benchmark that it was made from. None if it was imported."""
    board_revision: int = 0
    """Rises with each change that the board's ranking must follow."""
    published_at: datetime = Field(default_factory=now)
    draft: bool = False
    closes_at: datetime | None = None
    retired: bool = False
    sealed_tasks: int = 0
    daily_quota: int | None = None
    total_quota: int | None = None
    """None for the site's own."""
    cautions: list[str] | None = Field(default=None, sa_type=JSON)
    conditions: list[str] | None = Field(default=None, sa_type=JSON)
    """The extra conditions that every new submission plays."""

    def __str__(self) -> str:
        return f"{self.slug} v{self.number}"

    @property
    def is_over(self) -> bool:
        """By the clock alone, so that closing on time needs no worker."""
        return not self.draft and self.closes_at is not None and self.closes_at <= now()

    @property
    def state(self) -> State:
        if self.is_over:
            return "retired" if self.retired else "closed"
        return "draft" if self.draft else "published"


class DataImport(SQLModel, table=True):
    """An organiser's order for a draft, which a worker makes."""

    __tablename__ = "data_import"

    id: int = Field(default=None, primary_key=True)
    slug: str
    order: dict[str, Any] = Field(sa_type=JSON)
    error: str | None = None
    number: int | None = None
    """Of the version that it made."""
    unchanged: bool = False
    """That version had the data already."""
    ordered_at: datetime = Field(default_factory=now)
    ended_at: datetime | None = None
