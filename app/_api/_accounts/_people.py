"""What admins do with people, and the log of what everyone did."""

from typing import Any, Literal

from flask import url_for

from worldboard.app import _orders
from worldboard.app._api._accounts._blueprint import api, for_admins
from worldboard.app._api._queries import PageQuery
from worldboard.app._callers import bearer
from worldboard.app._current import current_site
from worldboard.app._security import public_root
from worldboard.schemas.accounts import (
    AuditFilter,
    AuditPage,
    InvitationList,
    NewInvitation,
    PasswordLink,
    Person,
    PersonChange,
    PersonOrder,
    PersonPage,
    Role,
    SiteInvitationOrder,
    TokenList,
)
from worldboard.store.identity import api_tokens, audit, invitations, people, recovery

_PERSON = "/people/<int:user_id>"
_NOBODY = {404: "There is no such user."}


class PeopleQuery(PageQuery):
    search: str = ""
    """Part of a name or an email address."""
    role: Literal[Role, ""] = ""
    """Only those with this role."""

    def page(self, endpoint: str) -> PersonPage:
        found = people.listed(
            current_site(),
            search=self.search,
            role=self.role or None,
            offset=self.offset,
            limit=self.limit + 1,
        )
        query = self.model_dump(exclude_defaults=True)
        query["offset"] = self.offset + self.limit
        following = url_for(endpoint, **query) if len(found) > self.limit else None
        return PersonPage(items=found[: self.limit], next=following)


def audit_page(wanted: AuditFilter, endpoint: str) -> AuditPage:
    events, before = audit.read(current_site(), wanted)
    query: dict[str, Any] = wanted.model_dump(exclude_defaults=True) | {"before": before}
    return AuditPage(items=events, next=url_for(endpoint, **query) if before else None)


@api.get("/people")
@api.output(PersonPage, description="One page, by name.")
@for_admins({})
@api.input(PeopleQuery, location="query", arg_name="query")
def list_people(query: PeopleQuery) -> PersonPage:
    """List the site's users"""
    return query.page(".list_people")


@api.post("/people")
@api.output(PasswordLink, status_code=201, description="With a link that sets their password.")
@for_admins({409: "The name is taken."}, PersonOrder)
def add_person() -> PasswordLink:
    """Add a user, even where registration is closed"""
    person = people.add(current_site(), _orders.from_json(PersonOrder))
    return recovery.make_link(current_site(), person.id, public_root(), by=bearer())


@api.get(_PERSON)
@api.output(Person, description="The user.")
@for_admins(_NOBODY)
def get_person(user_id: int) -> Person:
    """Read one user"""
    return people.get(current_site(), user_id)


@api.patch(_PERSON)
@api.output(Person, description="The user now.")
@for_admins(_NOBODY | {409: "It would leave the site with no admin."}, PersonChange)
def change_person(user_id: int) -> Person:
    """Give a user a role, or suspend or reinstate them

    A field that is left out stays as it is.
    """
    return people.change(current_site(), user_id, _orders.from_json(PersonChange))


@api.post(f"{_PERSON}/password-link")
@api.output(PasswordLink, status_code=201, description="Earlier links end.")
@for_admins(_NOBODY | {409: "They are suspended."})
def make_password_link(user_id: int) -> PasswordLink:
    """Make a link with which a user sets a new password"""
    return recovery.make_link(current_site(), user_id, public_root(), by=bearer())


@api.get(f"{_PERSON}/tokens")
@api.output(TokenList, description="All but the revoked, and never their text.")
@for_admins(_NOBODY)
def list_tokens_of(user_id: int) -> TokenList:
    """List a user's tokens"""
    return _tokens_of(user_id)


@api.delete(f"{_PERSON}/tokens/<int:token_id>")
@api.output(TokenList, description="Those that are left.")
@for_admins({404: "There is no such user or token."})
def revoke_token_of(user_id: int, token_id: int) -> TokenList:
    """Revoke a user's token"""
    api_tokens.revoke_token(current_site(), people.account(current_site(), user_id), token_id)
    return _tokens_of(user_id)


@api.get("/site-invitations")
@api.output(InvitationList, description="Those that are open.")
@for_admins({})
def list_site_invitations() -> InvitationList:
    """List invitations to sign up"""
    return InvitationList(items=invitations.of_site(current_site()))


@api.post("/site-invitations")
@api.output(NewInvitation, status_code=201, description="Its link works once.")
@for_admins({409: "Registration is closed."}, SiteInvitationOrder)
def invite_to_site() -> NewInvitation:
    """Invite someone to sign up"""
    order = _orders.from_json(SiteInvitationOrder)
    return invitations.to_site(current_site(), bearer(), order, public_root())


@api.delete("/site-invitations/<int:invitation_id>")
@api.output(InvitationList, description="Those that are left.")
@for_admins({404: "There is no such invitation.", 409: "It has ended or expired."})
def revoke_site_invitation(invitation_id: int) -> InvitationList:
    """Revoke an invitation to sign up"""
    invitations.revoke_to_site(current_site(), invitation_id)
    return InvitationList(items=invitations.of_site(current_site()))


@api.get("/audit")
@api.output(AuditPage, description="One page, newest first.")
@for_admins({})
@api.input(AuditFilter, location="query", arg_name="query")
def read_audit_log(query: AuditFilter) -> AuditPage:
    """Read the audit log"""
    return audit_page(query, ".read_audit_log")


def _tokens_of(user_id: int) -> TokenList:
    site = current_site()
    return TokenList(items=api_tokens.tokens(site, people.account(site, user_id)))
