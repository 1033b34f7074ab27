"""The SQL schema. Change it only together with a migration."""

import secrets
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from worldboard.schemas import ConditionState, State

# Named constraints are what lets a later migration alter them on SQLite.
SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}


def now() -> datetime:
    return datetime.now(UTC)


class Installation(SQLModel, table=True):
    ONLY: ClassVar[int] = 1

    id: int = Field(default=ONLY, primary_key=True)
    site_id: str
    secret: str
    cookie_key: str


class Team(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    name: str
    key: str = Field(unique=True)
    """The name without case, so that no two teams look alike."""
    join_code: str = Field(unique=True)
    created_at: datetime = Field(default_factory=now)


class User(SQLModel, table=True):
    __tablename__ = "account"

    id: int = Field(default=None, primary_key=True)
    name: str
    key: str = Field(unique=True)
    password_hash: str | None = None
    login_id: str = Field(unique=True)
    """What a cookie holds. A new password changes it, which logs every browser out."""
    is_admin: bool = False
    default_team_id: int = Field(foreign_key="team.id")
    created_at: datetime = Field(default_factory=now)


class Membership(SQLModel, table=True):
    user_id: int = Field(foreign_key="account.id", primary_key=True)
    team_id: int = Field(foreign_key="team.id", primary_key=True, index=True)


class ApiToken(SQLModel, table=True):
    __tablename__ = "api_token"

    id: int = Field(default=None, primary_key=True)
    user_id: int = Field(foreign_key="account.id", index=True)
    label: str
    sha256: str = Field(unique=True)
    created_at: datetime = Field(default_factory=now)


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


class Submission(SQLModel, table=True):
    __table_args__ = (
        Index(None, "status", "submitted_at"),
        Index(None, "team_id", "submitted_at"),
    )

    id: str = Field(default_factory=lambda: secrets.token_hex(8), primary_key=True)
    version_id: int = Field(foreign_key="version.id", index=True)
    team_id: int = Field(foreign_key="team.id")
    user_id: int | None = Field(foreign_key="account.id")
    """None for a baseline, which the site itself submits."""
    name: str
    blob: str
    size: int = Field(sa_type=BigInteger)
    status: str = "queued"
    stage: str = "waiting"
    error: str | None = None
    charged: bool = True
    withdrawn: bool = False
    episodes_total: int = 0
    episodes_done: int = 0
    result: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    scores: list[list[float]] | None = Field(default=None, sa_type=JSON)
    submitted_at: datetime = Field(default_factory=now)
    heartbeat_at: datetime | None = None
    ended_at: datetime | None = None
    private: bool = False
    withdrawn_at: datetime | None = None
    rerun_of: str | None = None
    cost: dict[str, float] | None = Field(default=None, sa_type=JSON)
    sealed_result: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    sealed_scores: list[list[float]] | None = Field(default=None, sa_type=JSON)
    pieces: str | None = None
    """For an upload of outputs, once prepared: the blob that lists its pieces."""
    provenance: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    conditions: dict[str, ConditionState] | None = Field(default=None, sa_type=JSON)


class EpisodeResult(SQLModel, table=True):
    """Written once, and never changed."""

    __tablename__ = "episode_result"

    submission_id: str = Field(foreign_key="submission.id", primary_key=True)
    position: int = Field(primary_key=True)
    outcome: dict[str, Any] = Field(sa_type=JSON)
    evidence_blob: str
    log_blob: str | None
    worker: str
    ended_at: datetime = Field(default_factory=now)
    cost: dict[str, float] | None = Field(default=None, sa_type=JSON)
    provenance: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    exchanges_blob: str | None = None
    chain: str | None = None
    """The last hash of its records. This and `provenance` are None from before schema 5."""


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


class Entry(SQLModel, table=True):
    """A row of a board, as the last ranking left it."""

    __table_args__ = (Index(None, "version_id", "place"),)

    submission_id: str = Field(foreign_key="submission.id", primary_key=True)
    version_id: int = Field(foreign_key="version.id")
    place: int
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


class Worker(SQLModel, table=True):
    id: str = Field(primary_key=True)
    seen_at: datetime = Field(default_factory=now)


class ModelKey(SQLModel, table=True):
    """A key to an upstream, encrypted with a secret that the database does not hold."""

    __tablename__ = "model_key"

    owner: str = Field(primary_key=True)
    """`organiser`, or `team:ID`."""
    upstream: str = Field(primary_key=True)
    origin: str
    """The only host that it may be sent to."""
    sealed: bytes
    set_by: int = Field(foreign_key="account.id")
    set_at: datetime = Field(default_factory=now)


class ModelSpend(SQLModel, table=True):
    """What one attempt at an episode has spent at one upstream. It outlasts a discarded draft."""

    __tablename__ = "model_spend"

    attempt: str = Field(primary_key=True)
    upstream: str = Field(primary_key=True)
    payer: str = Field(primary_key=True)
    submission_id: str = Field(index=True)
    team_id: int = Field(foreign_key="team.id")
    position: int
    job_id: int
    fence: int
    """What is held counts only while this lease lasts."""
    counts: bool = True
    """False once the episode is to be played again."""
    outage: bool = False
    spent_requests: int = 0
    spent_tokens: int = Field(default=0, sa_type=BigInteger)
    spent_usd: float = 0
    held_requests: int = 0
    held_tokens: int = Field(default=0, sa_type=BigInteger)
    held_usd: float = 0
    lost_requests: int = 0
    lost_tokens: int = Field(default=0, sa_type=BigInteger)
    lost_usd: float = 0
