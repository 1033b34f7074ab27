"""The account page: a user's submissions, tokens, teams and ways to log in."""

import logging
import re
from typing import Any

from apiflask import APIBlueprint
from flask import render_template, request
from flask.typing import ResponseReturnValue

from worldboard.app._callers import member, start_session
from worldboard.app._current import current_site
from worldboard.app._pages._member_forms import done, for_members
from worldboard.errors import InputError, PlatformError
from worldboard.store.identity import (
    accounts,
    identities,
    invitations,
    people,
    recovery,
    roles,
    teams,
)
from worldboard.store.submitting import status

pages = APIBlueprint("account", __name__, url_prefix="/account", enable_openapi=False)

_SUBMISSIONS_SHOWN = 50

log = logging.getLogger(__name__)


@pages.get("")
def overview() -> str:
    return render()


@pages.post("/tokens")
def create_token() -> str:
    # No redirect: the token would have to wait for the next request in a cookie.
    label = request.form.get("label", "").strip() or "unlabelled"
    scope, days = (request.form.get(name, "").strip() for name in ("scope", "days"))
    if not re.fullmatch(r"[0-9]{0,9}", days):
        raise InputError(f"{days[:40]!r} is no number of days. Choose one from the list.")
    token = accounts.create_token(
        current_site(),
        member(),
        label,
        scope=roles.parse_scope(scope) if scope else None,
        days=int(days) if days else None,
    )
    return render(new_token=token)


@pages.post("/tokens/<int:id>/revoke")
def revoke_token(id: int) -> ResponseReturnValue:
    accounts.revoke_token(current_site(), member(), id)
    return done("The token is revoked.")


@pages.post("/teams")
def create_team() -> ResponseReturnValue:
    teams.create(current_site(), member().id, request.form.get("new_team", ""))
    return done("The team is made, and is now your default. Open it to invite others.")


@pages.post("/teams/join")
def join_team() -> ResponseReturnValue:
    name = invitations.join(current_site(), member(), request.form.get("code", ""))
    return done(f"You have joined {name}, which is now your default team.")


@pages.post("/teams/default")
def choose_team() -> ResponseReturnValue:
    teams.make_default(current_site(), member().id, request.form.get("team", ""))
    return done("Your default team is changed.")


@pages.post("/invitations/<int:invitation_id>/accept")
def accept_invitation(invitation_id: int) -> ResponseReturnValue:
    name = invitations.accept(current_site(), member(), invitation_id)
    return done(f"You have joined {name}, which is now your default team.")


@pages.post("/invitations/<int:invitation_id>/decline")
def decline_invitation(invitation_id: int) -> ResponseReturnValue:
    invitations.decline(current_site(), member(), invitation_id)
    return done("The invitation is declined.")


@pages.post("/email")
def offer_address() -> ResponseReturnValue:
    site = current_site()
    accounts.check_password(site, member(), request.form.get("current", ""))
    try:
        recovery.offer_address(site, member(), request.form.get("email", ""))
    except PlatformError as error:
        log.error("%s", error)
        return render(error="The mail could not be sent. Check the address, or try later."), 502
    return done("A link is on its way to that address. Follow it within a day, to confirm it.")


@pages.post("/email/remove")
def forget_address() -> ResponseReturnValue:
    recovery.forget_address(current_site(), member())
    return done("Your email address is removed.")


@pages.post("/password")
def change_password() -> ResponseReturnValue:
    site = current_site()
    accounts.check_password(site, member(), request.form.get("current", ""))
    start_session(accounts.set_password(site, member(), request.form.get("new", "")))
    return done("Your password is changed, and your other browsers are logged out.")


def render(**outcome: Any) -> str:
    site, account = current_site(), member()
    return render_template(
        "account.html",
        account=account,
        teams=teams.of_user(site, account.id),
        invitations=invitations.of_user(site, account).received,
        email=people.get(site, account.id).email,
        has_password=accounts.has_password(site, account),
        is_linked=identities.is_linked(site, account),
        scopes=roles.scopes_of(account.role),
        tokens=accounts.tokens(site, account),
        submissions=status.recent(site, account, user_id=account.id, limit=_SUBMISSIONS_SHOWN),
        most_submissions=_SUBMISSIONS_SHOWN,
        **outcome,
    )


for_members(pages, render)
