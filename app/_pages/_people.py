"""The admin's pages of people, and the audit log."""

from typing import Any

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from worldboard.app import _orders
from worldboard.app._api._accounts import PeopleQuery, audit_page
from worldboard.app._callers import administrator
from worldboard.app._current import current_site
from worldboard.app._problems import status_of
from worldboard.app._security import public_root
from worldboard.errors import ConflictError, InputError
from worldboard.schemas.accounts import AuditFilter, PersonChange, PersonOrder, SiteInvitationOrder
from worldboard.store.identity import api_tokens, invitations, people, recovery, teams

pages = APIBlueprint("people", __name__, url_prefix="/admin", enable_openapi=False)

_PERSON = "/people/<int:user_id>"


@pages.before_request
def _for_admins_only() -> None:
    administrator()


@pages.get("/people")
@pages.input(PeopleQuery, location="query", arg_name="query")
def overview(query: PeopleQuery) -> str:
    return _render_all(query)


@pages.post("/people")
def add() -> ResponseReturnValue:
    try:
        added = people.add(current_site(), _orders.from_form(PersonOrder))
    except InputError as error:
        return _render_all(PeopleQuery(), error=error), status_of(error)
    return make_password_link(added.id)


@pages.post("/people/invitations")
def invite() -> ResponseReturnValue:
    try:
        order = _orders.from_form(SiteInvitationOrder)
        made = invitations.to_site(current_site(), administrator(), order, public_root())
    except InputError as error:
        return _render_all(PeopleQuery(), error=error), status_of(error)
    return _render_all(PeopleQuery(), made=made)


@pages.post("/people/invitations/<int:invitation_id>/revoke")
def revoke_invitation(invitation_id: int) -> ResponseReturnValue:
    invitations.revoke_to_site(current_site(), invitation_id)
    flash("The invitation is revoked.")
    return redirect(url_for(".overview"), 303)


@pages.get(_PERSON)
def person(user_id: int) -> str:
    return _render_one(user_id)


@pages.post(_PERSON)
def change(user_id: int) -> ResponseReturnValue:
    is_self = user_id == administrator().id
    try:
        changed = people.change(current_site(), user_id, _orders.from_form(PersonChange))
    except ConflictError as error:
        return _render_one(user_id, error=error), status_of(error)
    if is_self and (changed.suspended or changed.role != "admin"):
        return redirect(url_for("account.overview"), 303)
    return _done(user_id, "Saved.")


@pages.post(f"{_PERSON}/password-link")
def make_password_link(user_id: int) -> str:
    made = recovery.make_link(current_site(), user_id, public_root(), by=administrator())
    # No redirect: the link would have to wait for the next request in a cookie.
    return _render_one(user_id, made=made)


@pages.post(f"{_PERSON}/tokens/<int:token_id>/revoke")
def revoke_token(user_id: int, token_id: int) -> ResponseReturnValue:
    site = current_site()
    api_tokens.revoke_token(site, people.account(site, user_id), token_id)
    return _done(user_id, "The token is revoked.")


@pages.get("/audit")
@pages.input(AuditFilter, location="query", arg_name="query")
def audit_log(query: AuditFilter) -> ResponseReturnValue:
    try:
        page = audit_page(query, ".audit_log")
    except InputError as error:
        return render_template("accounts/audit.html", query=query, error=error), status_of(error)
    return render_template("accounts/audit.html", query=query, page=page)


def _render_all(query: PeopleQuery, **outcome: Any) -> str:
    return render_template(
        "accounts/people.html",
        query=query,
        page=query.page(".overview"),
        invitations=invitations.of_site(current_site()),
        typed=request.form,
        **outcome,
    )


def _render_one(user_id: int, **outcome: Any) -> str:
    site = current_site()
    return render_template(
        "accounts/person.html",
        person=people.get(site, user_id),
        tokens=api_tokens.tokens(site, people.account(site, user_id)),
        teams=teams.of_user(site, user_id),
        **outcome,
    )


def _done(user_id: int, message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".person", user_id=user_id), 303)
