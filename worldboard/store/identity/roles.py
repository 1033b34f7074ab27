"""What a caller may do: the user's role, as far as the scope of their token goes."""

from dataclasses import dataclass
from typing import cast, get_args

from worldboard.errors import ForbiddenError, InputError
from worldboard.schemas.accounts import Role, Scope
from worldboard.store.tables import ApiToken, User

ROLES: tuple[Role, ...] = get_args(Role)
SCOPES: tuple[Scope, ...] = get_args(Scope)

_WIDEST: dict[Role, Scope] = {"member": "submit", "organiser": "organise", "admin": "admin"}
_FOR_OTHERS = {
    "organise": "This is for the site's organisers and admins. An admin can make you one.",
    "admin": "This is for the site's admins. On the server, `worldboard admin token USER --admin` "
    "makes one.",
}


@dataclass(frozen=True)
class Account:
    """A caller. `is_admin` and `is_organiser` are false where a token's scope stops short."""

    id: int
    name: str
    is_admin: bool
    login_id: str
    is_organiser: bool = False
    """True for admins too."""
    may_write: bool = True
    role: Role = "member"
    token_id: int | None = None

    @property
    def scope(self) -> Scope:
        if self.is_admin:
            return "admin"
        if self.is_organiser:
            return "organise"
        return "submit" if self.may_write else "read"


def account_of(user: User, token: ApiToken | None = None) -> Account:
    role = role_of(user)
    scopes = scopes_of(role)
    if token is not None and token.scope is not None:
        scopes = scopes[: SCOPES.index(parse_scope(token.scope)) + 1]
    return Account(
        user.id,
        user.name,
        is_admin="admin" in scopes,
        login_id=user.login_id,
        is_organiser="organise" in scopes,
        may_write="submit" in scopes,
        role=role,
        token_id=token.id if token else None,
    )


def role_of(user: User) -> Role:
    return "admin" if user.is_admin else "organiser" if user.is_organiser else "member"


def assign(user: User, role: Role) -> None:
    user.is_admin, user.is_organiser = role == "admin", role == "organiser"


def scopes_of(role: Role) -> tuple[Scope, ...]:
    return SCOPES[: SCOPES.index(_WIDEST[role]) + 1]


def require(account: Account, scope: Scope, refusal: str | None = None) -> None:
    """Raises ForbiddenError: with `refusal` if the role is at fault, and not the token."""
    if SCOPES.index(account.scope) >= SCOPES.index(scope):
        return
    if scope in scopes_of(account.role):
        raise ForbiddenError(
            f"This call needs a token with the scope '{scope}', and this one has "
            f"'{account.scope}'. Make another on your account page."
        )
    raise ForbiddenError(refusal or _FOR_OTHERS[scope])


def parse_role(text: str) -> Role:
    return cast(Role, _one_of(text, ROLES, "role"))


def parse_scope(text: str) -> Scope:
    return cast(Scope, _one_of(text, SCOPES, "scope"))


def _one_of(text: str, choices: tuple[str, ...], what: str) -> str:
    if text not in choices:
        raise InputError(f"There is no {what} {text[:40]!r}. Use one of: {', '.join(choices)}.")
    return text
