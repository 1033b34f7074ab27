"""Work that is still to do, and who does it."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from worldboard.store.tables._base import now


class Job(SQLModel, table=True):
    """Work that is still to do. The row goes when it is done."""

    # Without this SQLite would reuse an id, and an old lease could pass for a new one.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    kind: str
    """prepare, play, rank or conditions for a submission; rank or views for a board; import."""
    version_id: int | None = Field(foreign_key="version.id")
    """None for an import."""
    import_id: int | None = Field(default=None, foreign_key="data_import.id")
    submission_id: str | None = Field(foreign_key="submission.id", index=True)
    positions: list[int] = Field(default_factory=list, sa_type=JSON)
    background: bool = False
    """Done only when nothing else is waiting, as the episodes of a baseline or a re-run are."""
    fence: int = 0
    """Rises with each claim. Only the holder of the present value may write."""
    leased_until: datetime | None = None
    attempts: int = 0
    """Claims since the last progress."""
    not_before: datetime = Field(default_factory=now)
    worker: str | None = None
    """Who claimed it last."""
    last_error: str | None = None
    """Why the last attempt failed. For admins, as it may name the site's hosts."""
    resource: str = "cpu"
    """What a worker must have to take it: cpu or gpu."""


class Worker(SQLModel, table=True):
    id: str = Field(primary_key=True)
    seen_at: datetime = Field(default_factory=now)
    host: str = ""
    resources: str = "cpu"
    """The queues that it serves, with commas between them."""
    draining: bool = False
