"""Who may make an account."""

from sqlmodel import Session

from worldboard.errors import ConflictError, ForbiddenError
from worldboard.store import _users
from worldboard.store._settings import Settings
from worldboard.store._site import Site
from worldboard.store.identity import audit, invitations, roles
from worldboard.store.tables import Invitation, User


def check(site: Site, code: str = "") -> None:
    """Raises InputError, unless one with this invitation may sign up with a password."""
    with site.reading() as session:
        _admitting(site.settings, session, code, by_provider=False)


def register(
    site: Site, session: Session, name: str, team: str, code: str, *, by_provider: bool = False
) -> User:
    """A new user, with what their invitation grants. Raises InputError or IntegrityError."""
    invitation = _admitting(site.settings, session, code, by_provider=by_provider)
    if _users.named(session, name) is not None:
        raise taken(name)
    user = _users.add(session, name, team)
    way = "through the provider" if by_provider else "with a password"
    audit.record(session, "account.create", user, way, by=user)
    if invitation is not None:
        roles.assign(user, roles.parse_role(invitation.role))
        invitations.use(session, invitation, user)
    return user


def taken(name: str) -> ConflictError:
    return ConflictError(f"The user name {name!r} is taken. Choose another, or log in.")


def _admitting(
    settings: Settings, session: Session, code: str, *, by_provider: bool
) -> Invitation | None:
    if settings.registration == "closed":
        raise ForbiddenError("Registration is closed. Ask the site's admins for an account.")
    invitation = invitations.by_code(session, code) if code.strip() else None
    if settings.registration == "open" or (invitation and invitation.admits):
        return invitation
    if settings.registration == "oidc":
        if by_provider:
            return invitation
        raise ForbiddenError(f"New accounts are made by logging in with {settings.oidc_name}.")
    raise ForbiddenError(
        "Signing up takes an invitation from one of the site's admins. "
        + ("This one is from a team: use it once you have an account." if code else "Ask for one.")
    )
