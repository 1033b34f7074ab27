"""Invitations to a team or to the site. Each works once, and expires."""

from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select, update

from worldboard.errors import ConflictError, NotFoundError
from worldboard.schemas import accounts as shapes
from worldboard.store import _users
from worldboard.store._codes import hash_of, new_code
from worldboard.store._moments import write_moment
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.identity import audit, roles, teams
from worldboard.store.identity.roles import Account
from worldboard.store.tables import Invitation, Membership, Team, User, now

MAX_OPEN_PER_TEAM = 100
PATH = "/invitation"

_ASK_AGAIN = "Ask for a new one."


def to_team(
    site: Site, account: Account, team_id: int, order: shapes.TeamInvitationOrder, root: str = ""
) -> shapes.NewInvitation:
    """Any member may invite. A link starts with `root`. Raises InputError."""
    with site.writing() as session:
        team = teams.lock_own(session, account.id, team_id)
        # A member's link must not open a site that its admins have closed.
        row = _draft(account, order, admits=account.is_admin)
        row.team_id = team.id
        of_team = col(Invitation.team_id) == team.id
        invitee = _users.find(session, order.user) if order.user.strip() else None
        if invitee is not None:
            if teams.is_member(session, invitee.id, team.id):
                raise ConflictError(f"{invitee.name} is in {team.name} already.")
            revoke_where(session, of_team, col(Invitation.invitee_id) == invitee.id)
            row.invitee_id = invitee.id
        if len(_listed(session, of_team)) >= MAX_OPEN_PER_TEAM:
            raise ConflictError(
                f"{team.name} has {MAX_OPEN_PER_TEAM} open invitations, the limit. Revoke some."
            )
        made = _issue(session, row, root)
        audit.record(session, "invitation.create", invitee or "a link", _about(session, row))
        return made


def to_site(
    site: Site, admin: Account | None, order: shapes.SiteInvitationOrder, root: str = ""
) -> shapes.NewInvitation:
    """For admins. Raises InputError."""
    if site.settings.registration == "closed":
        raise ConflictError(
            "Registration is closed, to invitations too. Add the person instead, or set "
            "WORLDBOARD_REGISTRATION to 'invitation'."
        )
    with site.writing() as session:
        row = _draft(admin, order, admits=True)
        row.role = order.role
        made = _issue(session, row, root)
        audit.record(session, "invitation.create", "a link", _about(session, row))
        return made


def of_user(site: Site, account: Account) -> shapes.OwnInvitations:
    own_teams = select(Membership.team_id).where(Membership.user_id == account.id)
    with site.reading() as session:
        return shapes.OwnInvitations(
            received=_listed(session, col(Invitation.invitee_id) == account.id),
            sent=_listed(session, col(Invitation.team_id).in_(own_teams)),
        )


def of_site(site: Site) -> list[shapes.Invitation]:
    """For admins."""
    with site.reading() as session:
        return _listed(session, col(Invitation.team_id).is_(None))


def behind(site: Site, code: str) -> shapes.Invitation:
    """What a link offers. Raises InputError, which says why it no longer works."""
    with site.reading() as session:
        for found in _listed(session, col(Invitation.id) == by_code(session, code).id):
            return found
    raise ConflictError(f"This invitation has just ended. {_ASK_AGAIN}")


def join(site: Site, account: Account, code: str) -> str:
    """Join a team by a link's code or by its join code, and give its name. Raises InputError."""
    with site.writing() as session:
        if _coded(session, code) is not None:
            return _accept(session, account, by_code(session, code))
    return teams.join(site, account.id, code)


def accept(site: Site, account: Account, invitation_id: int) -> str:
    """One that is addressed to the account. Gives the team's name. Raises InputError."""
    with site.writing() as session:
        return _accept(session, account, _received(session, account, invitation_id))


def decline(site: Site, account: Account, invitation_id: int) -> None:
    with site.writing() as session:
        row = _received(session, account, invitation_id)
        _end(session, row, "declined")
        audit.record(session, "invitation.decline", account, _about(session, row))


def revoke(site: Site, account: Account, invitation_id: int) -> None:
    """One to a team of the account's. Raises InputError."""
    with site.writing() as session:
        row = session.get(Invitation, invitation_id)
        is_ours = row and row.team_id and teams.is_member(session, account.id, row.team_id)
        _revoke(session, row if is_ours else None)


def revoke_to_site(site: Site, invitation_id: int) -> None:
    """For admins. Raises InputError."""
    with site.writing() as session:
        row = session.get(Invitation, invitation_id)
        _revoke(session, row if row and row.team_id is None else None)


def revoke_where(session: Session, *conditions: ColumnElement[bool]) -> None:
    session.exec(update(Invitation).where(_is_open(), *conditions).values(ending="revoked"))


def by_code(session: Session, code: str) -> Invitation:
    """Raises InputError, unless it is open."""
    if (row := _coded(session, code)) is None:
        raise NotFoundError(f"There is no such invitation. Is the link whole? {_ASK_AGAIN}")
    _check_open(row)
    return row


def use(session: Session, row: Invitation, user: User | Account) -> None:
    """Spend it, and put the user in its team. Raises ConflictError if another was quicker."""
    if row.team_id is not None:
        teams.lock_user(session, user.id)
        team = session.get_one(Team, row.team_id, with_for_update={"key_share": True})
        teams.enter(session, user.id, team)
    _end(session, row, "used")
    audit.record(session, "invitation.accept", user, _about(session, row), by=user)


def _accept(session: Session, account: Account, row: Invitation) -> str:
    if row.team_id is None:
        raise ConflictError("This invitation is for making a new account. Log out to use it.")
    if row.invitee_id is None and teams.is_member(session, account.id, row.team_id):
        raise ConflictError("You are in this team already. The link still works for someone else.")
    use(session, row, account)
    return session.get_one(Team, row.team_id).name


def _received(session: Session, account: Account, invitation_id: int) -> Invitation:
    row = session.get(Invitation, invitation_id)
    if row is None or row.invitee_id != account.id:
        raise NotFoundError("You have no such invitation. Your account page lists yours.")
    _check_open(row)
    return row


def _revoke(session: Session, row: Invitation | None) -> None:
    if row is None:
        raise NotFoundError("There is no such invitation that you may revoke.")
    _check_open(row)
    _end(session, row, "revoked")
    audit.record(session, "invitation.revoke", "", _about(session, row))


def _draft(inviter: Account | None, order: shapes.InvitationOrder, *, admits: bool) -> Invitation:
    return Invitation(
        inviter_id=inviter.id if inviter else None,
        admits=admits,
        note=clean_name(order.note, "note") if order.note.strip() else "",
        expires_at=now() + timedelta(days=order.days),
    )


def _issue(session: Session, row: Invitation, root: str) -> shapes.NewInvitation:
    link = None
    if row.invitee_id is None:
        code = new_code()
        # In the query, which request logs leave out.
        row.sha256, link = hash_of(code), f"{root}{PATH}?code={code}"
    session.add(row)
    session.flush()
    [made] = _listed(session, col(Invitation.id) == row.id)
    return shapes.NewInvitation(**dict(made), link=link)


def _end(session: Session, row: Invitation, ending: str) -> None:
    still_open = update(Invitation).where(col(Invitation.id) == row.id, _is_open())
    if not session.connection().execute(still_open.values(ending=ending)).rowcount:
        raise ConflictError(f"This invitation has just ended. {_ASK_AGAIN}")


def _coded(session: Session, code: str) -> Invitation | None:
    return session.exec(select(Invitation).where(Invitation.sha256 == hash_of(code))).first()


def _check_open(row: Invitation) -> None:
    if row.ending:
        raise ConflictError(f"This invitation has been {row.ending}. {_ASK_AGAIN}")
    if row.expires_at <= now():
        raise ConflictError(
            f"This invitation expired on {write_moment(row.expires_at)}. {_ASK_AGAIN}"
        )


def _is_open() -> ColumnElement[bool]:
    return col(Invitation.ending).is_(None) & (col(Invitation.expires_at) > now())


def _about(session: Session, row: Invitation) -> str:
    team = session.get_one(Team, row.team_id) if row.team_id else None
    return f"#{row.id} to {team.name if team else f'the site, as {row.role}'}"


def _listed(session: Session, condition: ColumnElement[bool]) -> list[shapes.Invitation]:
    """The open ones, oldest first."""
    invitee, inviter = aliased(User), aliased(User)
    query = (
        select(Invitation, Team.name, invitee.name, inviter.name)
        .outerjoin(Team, col(Team.id) == Invitation.team_id)
        .outerjoin(invitee, col(invitee.id) == Invitation.invitee_id)
        .outerjoin(inviter, col(inviter.id) == Invitation.inviter_id)
        .where(_is_open(), condition)
        .order_by(col(Invitation.id))
    )
    return [
        shapes.Invitation(
            **row.model_dump(include={"id", "team_id", "note", "expires_at"}),
            role=roles.parse_role(row.role),
            team=team,
            invitee=to,
            invited_by=by,
        )
        for row, team, to, by in session.exec(query)
    ]
