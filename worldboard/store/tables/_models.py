"""Keys to language models, and what was spent with them."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlmodel import Field, SQLModel

from worldboard.store.tables._base import now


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

    def binding(self, site_id: str) -> list[str]:
        """What `sealed` is bound to, so that it opens in no other row."""
        return [site_id, self.owner, self.upstream, self.origin]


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
