"""A user's teams, their members, and invitations to them."""

from worldboard.app import _orders
from worldboard.app._api._accounts._blueprint import api, for_members
from worldboard.app._callers import bearer
from worldboard.app._current import current_site
from worldboard.app._security import public_root
from worldboard.schemas.accounts import (
    JoinOrder,
    NewInvitation,
    OwnInvitations,
    TeamInvitationOrder,
    TeamList,
    TeamOrder,
)
from worldboard.store.identity import invitations, memberships, teams

_TEAM = "/teams/<int:team_id>"
_MEMBER = f"{_TEAM}/members/<int:user_id>"
_INVITATION = "/invitations/<int:invitation_id>"
_NO_TEAM = {404: "You are in no such team, or there is no such user."}
_NO_OWNER = {403: "You do not own the team, or the token may only read."} | _NO_TEAM
_LAST = {409: "You are its last member, and it has submissions or is your only team."}
_NOT_OPEN = {404: "You have no such invitation.", 409: "It has ended or expired."}


@api.get("/teams")
@api.output(TeamList, description="Your teams.")
@for_members({})
def list_teams() -> TeamList:
    """List your teams and their members"""
    return _teams()


@api.post("/teams")
@api.output(TeamList, status_code=201, description="It is your default, and so comes first.")
@for_members({409: "The name is taken."}, TeamOrder)
def create_team() -> TeamList:
    """Make a team"""
    teams.create(current_site(), bearer().id, _orders.from_json(TeamOrder).name)
    return _teams()


@api.post("/teams/join")
@api.output(TeamList, description="It is your default, and so comes first.")
@for_members({404: "Nothing has this code.", 409: "The invitation has ended."}, JoinOrder)
def join_team() -> TeamList:
    """Join a team by its code, or by an invitation's"""
    invitations.join(current_site(), bearer(), _orders.from_json(JoinOrder).code)
    return _teams()


@api.post(f"{_TEAM}/leave")
@api.output(TeamList, description="Your teams now.")
@for_members(_NO_TEAM | _LAST)
def leave_team(team_id: int) -> TeamList:
    """Leave a team, which keeps your submissions"""
    memberships.leave(current_site(), bearer(), team_id)
    return _teams()


@api.post(f"{_TEAM}/code")
@api.output(TeamList, description="The old code no longer works.")
@for_members(_NO_OWNER)
def renew_join_code(team_id: int) -> TeamList:
    """Give a team a new join code"""
    memberships.renew_code(current_site(), bearer(), team_id)
    return _teams()


@api.delete(_MEMBER)
@api.output(TeamList, description="Your teams now.")
@for_members(_NO_OWNER | _LAST)
def remove_member(team_id: int, user_id: int) -> TeamList:
    """Remove a member from a team

    The team gets a new join code, and its open links end.
    """
    memberships.remove(current_site(), bearer(), team_id, user_id)
    return _teams()


@api.post(f"{_MEMBER}/owner")
@api.output(TeamList, description="Your teams now.")
@for_members(_NO_OWNER)
def make_owner(team_id: int, user_id: int) -> TeamList:
    """Make a member one of a team's owners"""
    memberships.make_owner(current_site(), bearer(), team_id, user_id)
    return _teams()


@api.post(f"{_TEAM}/invitations")
@api.output(NewInvitation, status_code=201, description="It works once.")
@for_members(_NO_TEAM | {409: "They are in it, or too many are open."}, TeamInvitationOrder)
def invite_to_team(team_id: int) -> NewInvitation:
    """Invite someone to a team, by name or by a link"""
    order = _orders.from_json(TeamInvitationOrder)
    return invitations.to_team(current_site(), bearer(), team_id, order, public_root())


@api.get("/invitations")
@api.output(OwnInvitations, description="Those that are open.")
@for_members({})
def list_invitations() -> OwnInvitations:
    """List invitations to you, and from your teams"""
    return invitations.of_user(current_site(), bearer())


@api.post(f"{_INVITATION}/accept")
@api.output(TeamList, description="The team is your default, and so comes first.")
@for_members(_NOT_OPEN)
def accept_invitation(invitation_id: int) -> TeamList:
    """Accept an invitation to a team"""
    invitations.accept(current_site(), bearer(), invitation_id)
    return _teams()


@api.post(f"{_INVITATION}/decline")
@api.output(OwnInvitations, description="Those that are left.")
@for_members(_NOT_OPEN)
def decline_invitation(invitation_id: int) -> OwnInvitations:
    """Decline an invitation to a team"""
    invitations.decline(current_site(), bearer(), invitation_id)
    return invitations.of_user(current_site(), bearer())


@api.delete(_INVITATION)
@api.output(OwnInvitations, description="Those that are left.")
@for_members(_NOT_OPEN)
def revoke_invitation(invitation_id: int) -> OwnInvitations:
    """Revoke an invitation to one of your teams"""
    invitations.revoke(current_site(), bearer(), invitation_id)
    return invitations.of_user(current_site(), bearer())


def _teams() -> TeamList:
    account = bearer()
    found = teams.of_user(current_site(), account.id)
    if not account.may_write:
        # With a code, whoever holds the token could join, and then write.
        found = [team.model_copy(update={"join_code": None}) for team in found]
    return TeamList(items=found)
