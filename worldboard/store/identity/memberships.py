"""Leaving a team, and what its owners do: remove members, share ownership, renew the code."""

from sqlmodel import Session, col, select

from worldboard.errors import ConflictError, ForbiddenError, NotFoundError
from worldboard.store._site import Site
from worldboard.store.identity import audit, invitations, teams
from worldboard.store.identity.roles import Account
from worldboard.store.tables import Invitation, Membership, Submission, Team, User


def leave(site: Site, account: Account, team_id: int) -> None:
    """Their submissions stay the team's. Raises InputError."""
    with site.writing() as session:
        teams.lock_user(session, account.id)
        team = teams.lock_own(session, account.id, team_id)
        others = [each for each in _members(session, team) if each.user_id != account.id]
        if not others:
            _check_may_be_empty(session, account, team)
            team.join_code = teams.new_join_code()
            invitations.revoke_where(session, col(Invitation.team_id) == team.id)
        elif not any(each.is_owner for each in others):
            others[0].is_owner = True
        _take_out(session, account.id, team)
        audit.record(session, "team.leave", team.name)


def remove(site: Site, account: Account, team_id: int, user_id: int) -> None:
    """The join code and open links end too, or they could walk back in. Raises InputError."""
    if user_id == account.id:
        leave(site, account, team_id)
        return
    with site.writing() as session:
        session.get(User, user_id, with_for_update={"key_share": True})
        team = _owned(session, account, team_id)
        _membership(session, team, user_id)
        team.join_code = teams.new_join_code()
        is_link = col(Invitation.invitee_id).is_(None)
        invitations.revoke_where(session, col(Invitation.team_id) == team.id, is_link)
        audit.record(session, "team.remove", _take_out(session, user_id, team), f"from {team.name}")


def make_owner(site: Site, account: Account, team_id: int, user_id: int) -> None:
    with site.writing() as session:
        team = _owned(session, account, team_id)
        _membership(session, team, user_id).is_owner = True
        audit.record(session, "team.owner", session.get_one(User, user_id), f"of {team.name}")


def renew_code(site: Site, account: Account, team_id: int) -> None:
    with site.writing() as session:
        team = _owned(session, account, team_id)
        team.join_code = teams.new_join_code()
        audit.record(session, "team.code", team.name)


def _owned(session: Session, account: Account, team_id: int) -> Team:
    team = teams.lock_own(session, account.id, team_id)
    if not _membership(session, team, account.id).is_owner:
        raise ForbiddenError(f"Only an owner of {team.name} can do this. Ask one.")
    return team


def _membership(session: Session, team: Team, user_id: int) -> Membership:
    if (membership := session.get(Membership, (user_id, team.id))) is None:
        raise NotFoundError(f"{team.name} has no such member. They may have left already.")
    return membership


def _members(session: Session, team: Team) -> list[Membership]:
    """The oldest account first."""
    query = select(Membership).where(Membership.team_id == team.id)
    return list(session.exec(query.order_by(col(Membership.user_id))))


def _check_may_be_empty(session: Session, account: Account, team: Team) -> None:
    if session.exec(select(Submission.id).where(Submission.team_id == team.id).limit(1)).first():
        raise ConflictError(
            f"You are the last member of {team.name}, and nobody would be left to look after its "
            "submissions. Invite someone first."
        )
    if _another_team(session, account.id, team) is None:
        raise ConflictError(f"{team.name} is your only team. Make or join another first.")


def _take_out(session: Session, user_id: int, team: Team) -> User:
    user = teams.lock_user(session, user_id)
    session.delete(_membership(session, team, user_id))
    theirs = (col(Invitation.inviter_id) == user_id) | (col(Invitation.invitee_id) == user_id)
    invitations.revoke_where(session, col(Invitation.team_id) == team.id, theirs)
    if user.default_team_id == team.id:
        if (other := _another_team(session, user_id, team)) is not None:
            user.default_team_id = other
        else:
            own = teams.add(session, teams.free_name(session, user.name))
            teams.enter(session, user_id, own, as_owner=True)
    return user


def _another_team(session: Session, user_id: int, team: Team) -> int | None:
    own = select(Membership.team_id).where(Membership.user_id == user_id)
    others = own.where(Membership.team_id != team.id).order_by(col(Membership.team_id))
    return session.exec(others).first()
