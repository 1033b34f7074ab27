"""People, their teams, tokens, invitations and ways to log in."""

from datetime import datetime

from sqlmodel import Field, SQLModel, UniqueConstraint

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
    is_organiser: bool = False
    """An admin organises whatever this says."""
    suspended_at: datetime | None = None
    email: str | None = None
    """Set only once a link that was sent to it has been followed."""
    default_team_id: int = Field(foreign_key="team.id")
    created_at: datetime = Field(default_factory=now)


class Membership(SQLModel, table=True):
    user_id: int = Field(foreign_key="account.id", primary_key=True)
    team_id: int = Field(foreign_key="team.id", primary_key=True, index=True)
    is_owner: bool = False


class ApiToken(SQLModel, table=True):
    __tablename__ = "api_token"

    id: int = Field(default=None, primary_key=True)
    user_id: int = Field(foreign_key="account.id", index=True)
    label: str
    sha256: str = Field(unique=True)
    created_at: datetime = Field(default_factory=now)
    scope: str | None = None
    """With none, it may do all that its owner may."""
    expires_at: datetime | None = None
    last_used_at: datetime | None = None
    revoked_at: datetime | None = None


class Invitation(SQLModel, table=True):
    """To a team, or with none to the site. It is a link, or is addressed to a user."""

    id: int = Field(default=None, primary_key=True)
    sha256: str | None = Field(default=None, unique=True)
    team_id: int | None = Field(default=None, foreign_key="team.id", index=True)
    invitee_id: int | None = Field(default=None, foreign_key="account.id", index=True)
    inviter_id: int | None = Field(foreign_key="account.id")
    admits: bool
    """Whether it lets a stranger sign up where that takes an invitation."""
    role: str = "member"
    note: str
    expires_at: datetime
    ending: str | None = None
    """`used`, `declined` or `revoked`."""


class AccountLink(SQLModel, table=True):
    """A link that works once, to set a password or to confirm an email address."""

    __tablename__ = "account_link"

    sha256: str = Field(primary_key=True)
    user_id: int = Field(foreign_key="account.id", index=True)
    purpose: str
    email: str | None = None
    """Where it was sent."""
    maker_id: int | None = None
    """The admin who has seen it, if one made it."""
    created_at: datetime = Field(default_factory=now)
    expires_at: datetime


class OutsideIdentity(SQLModel, table=True):
    """Who a user is to an OpenID Connect provider."""

    __tablename__ = "outside_identity"
    __table_args__ = (UniqueConstraint("user_id", "issuer"),)

    issuer: str = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    user_id: int = Field(foreign_key="account.id")
