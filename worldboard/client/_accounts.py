"""A user's tokens, teams and invitations, and what admins do with people."""

from collections.abc import Iterator
from typing import Any

from worldboard.client._connection import Connection, route
from worldboard.client._reading import Reader
from worldboard.schemas.accounts import (
    AuditEvent,
    AuditFilter,
    AuditPage,
    Caller,
    Invitation,
    InvitationList,
    NewInvitation,
    OwnInvitations,
    PasswordLink,
    Person,
    PersonPage,
    Role,
    TeamInfo,
    TeamList,
    TokenInfo,
    TokenList,
)


class AccountCalls(Connection):
    """A call that changes a list gives it as it now is. Of teams, the default comes first."""

    def me(self) -> Caller:
        return self._get(Caller, route("me"))

    def tokens(self, *, user_id: int | None = None) -> list[TokenInfo]:
        """Yours. An admin may name another user."""
        return self._get(TokenList, _tokens_of(user_id)).items

    def revoke_token(self, token_id: int, *, user_id: int | None = None) -> list[TokenInfo]:
        return self._call(TokenList, "DELETE", f"{_tokens_of(user_id)}/{token_id}").items

    def teams(self) -> list[TeamInfo]:
        return self._get(TeamList, route("teams")).items

    def create_team(self, name: str) -> list[TeamInfo]:
        return self._teams("POST", "teams", json={"name": name})

    def join_team(self, code: str) -> list[TeamInfo]:
        """By its join code, or by the `code` of an invitation's link."""
        return self._teams("POST", "teams", "join", json={"code": code})

    def leave_team(self, team_id: int) -> list[TeamInfo]:
        return self._teams("POST", "teams", team_id, "leave")

    def renew_join_code(self, team_id: int) -> list[TeamInfo]:
        return self._teams("POST", "teams", team_id, "code")

    def remove_member(self, team_id: int, user_id: int) -> list[TeamInfo]:
        return self._teams("DELETE", "teams", team_id, "members", user_id)

    def make_owner(self, team_id: int, user_id: int) -> list[TeamInfo]:
        return self._teams("POST", "teams", team_id, "members", user_id, "owner")

    def invite_to_team(
        self, team_id: int, user: str = "", *, days: int = 7, note: str = ""
    ) -> NewInvitation:
        """Without a user's name, the invitation is a link."""
        path, order = _at("teams", team_id, "invitations"), {"days": days, "note": note}
        return self._call(NewInvitation, "POST", path, json=order | {"user": user})

    def invitations(self) -> OwnInvitations:
        return self._get(OwnInvitations, route("invitations"))

    def accept_invitation(self, invitation_id: int) -> list[TeamInfo]:
        return self._teams("POST", "invitations", invitation_id, "accept")

    def decline_invitation(self, invitation_id: int) -> OwnInvitations:
        return self._call(OwnInvitations, "POST", _at("invitations", invitation_id, "decline"))

    def revoke_invitation(self, invitation_id: int) -> OwnInvitations:
        return self._call(OwnInvitations, "DELETE", _at("invitations", invitation_id))

    def _teams(self, method: str, *path: str | int, **options: Any) -> list[TeamInfo]:
        return self._call(TeamList, method, _at(*path), **options).items


class AdminCalls(Reader):
    def people(self, search: str | None = None, *, role: Role | None = None) -> list[Person]:
        """Of all pages. `search` is part of a name or an email address."""
        query = {"search": search, "role": role}
        return list(self._walk(PersonPage, lambda each: each.id, route("people"), **query))

    def person(self, user_id: int) -> Person:
        return self._get(Person, _at("people", user_id))

    def add_person(self, name: str, *, role: Role = "member") -> PasswordLink:
        return self._call(PasswordLink, "POST", route("people"), json={"name": name, "role": role})

    def change_person(
        self, user_id: int, *, role: Role | None = None, suspended: bool | None = None
    ) -> Person:
        change = {"role": role, "suspended": suspended}
        return self._call(Person, "PATCH", _at("people", user_id), json=change)

    def password_link(self, user_id: int) -> PasswordLink:
        """Their earlier links end."""
        return self._call(PasswordLink, "POST", _at("people", user_id, "password-link"))

    def invite_to_site(
        self, *, role: Role = "member", days: int = 7, note: str = ""
    ) -> NewInvitation:
        order = {"role": role, "days": days, "note": note}
        return self._call(NewInvitation, "POST", route("site-invitations"), json=order)

    def site_invitations(self) -> list[Invitation]:
        return self._get(InvitationList, route("site-invitations")).items

    def revoke_site_invitation(self, invitation_id: int) -> list[Invitation]:
        return self._call(InvitationList, "DELETE", _at("site-invitations", invitation_id)).items

    def audit(self, wanted: AuditFilter | None = None) -> AuditPage:
        """One page, newest first."""
        query = wanted.model_dump(exclude_defaults=True) if wanted else {}
        return self._get(AuditPage, route("audit"), **query)

    def audit_events(self, wanted: AuditFilter | None = None) -> Iterator[AuditEvent]:
        """Of all pages, newest first. Pages are fetched as needed."""
        query = wanted.model_dump(exclude_defaults=True) if wanted else {}
        return self._walk(AuditPage, lambda each: each.id, route("audit"), **query)


def _at(*parts: str | int) -> str:
    return route(*map(str, parts))


def _tokens_of(user_id: int | None) -> str:
    return route("tokens") if user_id is None else _at("people", user_id, "tokens")
