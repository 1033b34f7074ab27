"""Submissions and their episodes."""

import hashlib
import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Index
from sqlmodel import Field, SQLModel

from worldboard.schemas import ConditionState
from worldboard.store.tables._base import now

AWAITED = hashlib.sha256().hexdigest()
"""A submission's blob until a worker has joined its parts or pulled its image: the empty one,
which no upload may be."""
UNFINISHED = ("queued", "running")
ALIVE = (*UNFINISHED, "succeeded")
"""A submission with any other status has no result, and will get none."""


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
    upload_id: str | None = None
    """If it was sent in parts. That row expires."""
    parts_digest: str | None = None
    claimed_sha256: str | None = None
    """The sender's word, which is never taken for a blob's key."""
    image: str | None = None
    """The registry reference, if it was submitted by one."""
    image_digest: str | None = None
    """What the reference named at that moment."""
    site_fault: str | None = None
    """The cause, if the site is to blame for its failure. For admins, as it may name hosts."""

    @property
    def is_background(self) -> bool:
        """Nobody waits for a baseline or a re-run."""
        return self.user_id is None or self.rerun_of is not None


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
