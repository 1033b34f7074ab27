"""People, teams, tokens, invitations and the audit log."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from worldboard.schemas._shape import Shape
from worldboard.schemas._versions import Order

Role = Literal["member", "organiser", "admin"]
Scope = Literal["read", "submit", "organise", "admin"]
"""Each includes those before it."""

MAX_INVITATION_DAYS = 90


class Caller(Shape):
    name: str
    admin: bool
    role: Role = "member"
    """The owner's."""
    scope: Scope = "submit"
    """What this token may do now."""
    teams: list[str]
    """Their names, the default first."""
    max_upload_bytes: int
    """The largest file that the site takes."""
    python: str | None = None
    """The release of Python that the site runs `agent.py` on, such as `3.11`."""
    machine: str | None = None
    """The site's kind of processor, such as `x86_64`. Images must be built for it."""


class TokenInfo(Shape):
    id: int
    label: str
    created_at: datetime
    scope: Scope | None = None
    """Null if it may do all that its owner may."""
    expires_at: datetime | None = None
    expired: bool = False
    last_used_at: datetime | None = None
    """To within five minutes."""


class TokenList(Shape):
    items: list[TokenInfo]


class TeamMember(Shape):
    id: int
    name: str
    owner: bool
    """Owners remove members, make other owners, and renew the join code."""


class TeamInfo(Shape):
    id: int
    name: str
    people: list[TeamMember]
    join_code: str | None
    """Whoever has it can join. Null for a token that may only read."""
    default: bool
    """Whether your submissions go to this team when they name none."""
    owned: bool
    """Whether you are one of its owners."""

    @property
    def members(self) -> list[str]:
        return [person.name for person in self.people]


class TeamList(Shape):
    items: list[TeamInfo]
    """The default first."""


class TeamOrder(Order):
    name: str


class JoinOrder(Order):
    code: str
    """A team's join code, or the `code` of an invitation's link."""


class Invitation(Shape):
    id: int
    team: str | None
    """Null for an invitation to the site."""
    team_id: int | None
    invitee: str | None
    """Null for a link, which works once, for whoever has it."""
    invited_by: str | None
    """Null if it was made on the server."""
    role: Role
    """What someone who signs up with it becomes."""
    note: str
    expires_at: datetime


class NewInvitation(Invitation):
    link: str | None
    """Shown only now."""


class InvitationList(Shape):
    items: list[Invitation]


class OwnInvitations(Shape):
    received: list[Invitation]
    sent: list[Invitation]
    """By any member of your teams."""


class InvitationOrder(Order):
    days: int = Field(default=7, ge=1, le=MAX_INVITATION_DAYS)
    """How long it lasts."""
    note: str = ""
    """Whom it is for, to tell it from others."""


class TeamInvitationOrder(InvitationOrder):
    user: str = ""
    """A user's name. Without it, the invitation is a link."""


class SiteInvitationOrder(InvitationOrder):
    role: Role = "member"


class Person(Shape):
    id: int
    name: str
    role: Role
    suspended: bool
    email: str | None
    created_at: datetime


class PersonPage(Shape):
    items: list[Person]
    next: str | None = None


class PersonOrder(Order):
    name: str
    role: Role = "member"


class PersonChange(Order):
    role: Role | None = None
    suspended: bool | None = None


class PasswordLink(Shape):
    person: Person
    link: str
    """Works once, and is shown only now."""
    expires_at: datetime


class AuditEvent(Shape):
    id: int
    at: datetime
    actor: str | None
    """Null for a stranger, and for a command on the server."""
    action: str
    """As in `token.revoke`."""
    target: str
    detail: str
    refused: bool
    via: str
    """`page`, `api` or `cli`."""
    address: str
    """The client's, or for a command `USER@HOST`."""
    token_id: int | None


class AuditFilter(Shape):
    user: str = ""
    """Events by this user, or about them."""
    action: str = ""
    """An action, or its first word, as in `token`."""
    text: str = ""
    """Found in the target, the detail or the address."""
    refused: bool = False
    """Only what was refused."""
    since: str = ""
    """As in `2030-06-30 18:00`: UTC unless a zone follows."""
    until: str = ""
    before: int | None = Field(default=None, ge=0, le=2**63 - 1)
    """Only events with a lower id."""
    limit: int = Field(default=100, ge=1, le=1000)


class AuditPage(Shape):
    items: list[AuditEvent]
    """Newest first."""
    next: str | None = None
