"""Work that is still to do, and who does it."""

from datetime import datetime
from enum import IntEnum

from sqlalchemy import JSON, Connection, Index, event
from sqlmodel import Field, SQLModel

from worldboard.store._clock import database_time
from worldboard.store.tables._base import now

RESOURCES = ("cpu", "gpu")


class Turn(IntEnum):
    """The order of one team's jobs: a score is shown, and a bad upload told so, with no wait."""

    SCORE = 0
    PREPARE = 1
    PLAY = 2
    BACKGROUND = 3


class Job(SQLModel, table=True):
    """Work that is still to do. The row goes when it is done."""

    __table_args__ = (
        Index(None, "resource", "team_id", "turn", "id"),
        # Without this SQLite would reuse an id, and an old lease could pass for a new one.
        {"sqlite_autoincrement": True},
    )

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
    leased_until: datetime | None = Field(default=None, index=True)
    attempts: int = 0
    """Claims since the last progress."""
    not_before: datetime = Field(default_factory=now)
    worker: str | None = None
    """Who claimed it last."""
    last_error: str | None = None
    """Why the last attempt failed. For admins, as it may name the site's hosts."""
    resource: str = "cpu"
    """What a worker must have to take it: cpu or gpu."""
    team_id: int = 0
    """Whose share it counts against. 0 is the site itself."""
    turn: int = Turn.PLAY.value


@event.listens_for(Job, "before_insert")
def _place_in_line(_mapper: object, connection: Connection, job: Job) -> None:
    turns = {"rank": Turn.SCORE, "conditions": Turn.SCORE, "prepare": Turn.PREPARE}
    job.turn = (Turn.BACKGROUND if job.background else turns.get(job.kind, Turn.PLAY)).value
    job.not_before += database_time(connection) - now()


class Share(SQLModel, table=True):
    """A team's place in the line for one resource."""

    team_id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    resource: str = Field(primary_key=True)
    due_at: datetime
    """When it counts as having joined the line again, after its last turn."""


class Worker(SQLModel, table=True):
    id: str = Field(primary_key=True)
    seen_at: datetime = Field(default_factory=now)
    host: str = ""
    resources: str = "cpu"
    """The queues that it serves, with commas between them. Empty while it is unfit for work."""
    draining: bool = False
