"""A team's page: its members, its invitations and its code."""

from typing import Any

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from worldboard.app import _orders
from worldboard.app._callers import login_required, member
from worldboard.app._current import current_site
from worldboard.app._pages._member_forms import done
from worldboard.app._problems import status_of
from worldboard.app._security import public_root
from worldboard.errors import InputError
from worldboard.schemas.accounts import TeamInvitationOrder
from worldboard.store.identity import invitations, memberships, teams

pages = APIBlueprint(
    "team", __name__, url_prefix="/account/teams/<int:team_id>", enable_openapi=False
)


@pages.before_request
@login_required
def _for_its_members_only() -> None:
    pass


@pages.errorhandler(InputError)
def _show_refusal(error: InputError) -> ResponseReturnValue:
    try:
        return _render((request.view_args or {})["team_id"], error=error), status_of(error)
    except InputError as no_team:
        return render_template("accounts/dead_link.html", error=no_team), status_of(no_team)


@pages.get("")
def overview(team_id: int) -> str:
    return _render(team_id)


@pages.post("/invitations")
def invite(team_id: int) -> ResponseReturnValue:
    order = _orders.from_form(TeamInvitationOrder)
    made = invitations.to_team(current_site(), member(), team_id, order, public_root())
    if made.link:
        # No redirect: the link would have to wait for the next request in a cookie.
        return _render(team_id, made=made)
    return done(f"{made.invitee} will find the invitation on their account page.", team_id=team_id)


@pages.post("/invitations/<int:invitation_id>/revoke")
def revoke_invitation(team_id: int, invitation_id: int) -> ResponseReturnValue:
    invitations.revoke(current_site(), member(), invitation_id)
    return done("The invitation is revoked.", team_id=team_id)


@pages.post("/code")
def renew_code(team_id: int) -> ResponseReturnValue:
    memberships.renew_code(current_site(), member(), team_id)
    return done("The team has a new code. The old one no longer works.", team_id=team_id)


@pages.post("/members/<int:user_id>/remove")
def remove_member(team_id: int, user_id: int) -> ResponseReturnValue:
    if user_id == member().id:
        return leave(team_id)
    memberships.remove(current_site(), member(), team_id, user_id)
    return done(
        "They are removed. The team has a new code, and its open links end.", team_id=team_id
    )


@pages.post("/members/<int:user_id>/owner")
def make_owner(team_id: int, user_id: int) -> ResponseReturnValue:
    memberships.make_owner(current_site(), member(), team_id, user_id)
    return done("They are now an owner too.", team_id=team_id)


@pages.post("/leave")
def leave(team_id: int) -> ResponseReturnValue:
    memberships.leave(current_site(), member(), team_id)
    flash("You have left the team.")
    return redirect(url_for("account.overview"), 303)


def _render(team_id: int, **outcome: Any) -> str:
    site, account = current_site(), member()
    team = teams.own(site, account.id, team_id)
    sent = [each for each in invitations.of_user(site, account).sent if each.team_id == team_id]
    return render_template("accounts/team.html", team=team, invitations=sent, **outcome)
