"""People, their teams and their tokens."""

from datetime import datetime

from sqlmodel import Field, SQLModel

from worldboard.store.tables._base import now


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
