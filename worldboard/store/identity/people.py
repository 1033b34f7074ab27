"""What admins do with users: list and add them, give them roles, suspend them."""

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, or_, select

from worldboard.errors import ConflictError
from worldboard.schemas.accounts import Person, PersonChange, PersonOrder, Role
from worldboard.store import _users
from worldboard.store._names import clean_name, name_key
from worldboard.store._site import Site
from worldboard.store.identity import account_links, api_tokens, audit, invitations, roles, teams
from worldboard.store.identity.roles import Account
from worldboard.store.tables import Invitation, User, now


def listed(
    site: Site,
    *,
    search: str = "",
    role: Role | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> list[Person]:
    """By name. `search` is part of a name or an email address."""
    query = select(User).order_by(col(User.key)).offset(offset).limit(limit)
    if part := name_key(search):
        in_name = col(User.key).contains(part, autoescape=True)
        query = query.where(or_(in_name, col(User.email).icontains(part, autoescape=True)))
    if role is not None:
        query = query.where(User.is_admin == (role == "admin"))
        if role != "admin":
            query = query.where(User.is_organiser == (role == "organiser"))
    with site.reading() as session:
        return [describe(user) for user in session.exec(query)]


def get(site: Site, who: int | str) -> Person:
    """By id or by name. Raises NotFoundError."""
    with site.reading() as session:
        return describe(_users.find(session, who))


def account(site: Site, who: int | str) -> Account:
    """To act on their tokens with. Raises NotFoundError."""
    with site.reading() as session:
        return roles.account_of(_users.find(session, who))


def add(site: Site, order: PersonOrder) -> Person:
    """With no password, however closed registration is. Raises InputError."""
    name = clean_name(order.name, "user name")
    taken = ConflictError(f"The user name {name!r} is taken. Choose another.")
    try:
        with site.writing() as session:
            if _users.named(session, name) is not None:
                raise taken
            user = _users.add(session, name)
            roles.assign(user, order.role)
            audit.record(session, "account.create", user, f"as {order.role}")
    except IntegrityError:
        raise taken from None
    return describe(user)


def change(site: Site, who: int | str, wanted: PersonChange) -> Person:
    """Raises InputError."""
    with site.writing() as session:
        admins = _lock_admins(session)
        user = teams.lock_user(session, _users.find(session, who).id)
        if wanted.role is not None:
            set_role(session, user, wanted.role)
        if wanted.suspended is not None:
            _set_suspended(session, user, wanted.suspended)
        if admins == [user.id] and (user.suspended_at or not user.is_admin):
            raise ConflictError(f"{user.name} is the site's only admin. Make another one first.")
    return describe(user)


def revoke_tokens(site: Site, who: int | str) -> int:
    """All of them. Gives their number."""
    with site.writing() as session:
        return api_tokens.revoke_all(session, _users.find(session, who))


def describe(user: User) -> Person:
    return Person(
        **user.model_dump(include={"id", "name", "email", "created_at"}),
        role=roles.role_of(user),
        suspended=user.suspended_at is not None,
    )


def set_role(session: Session, user: User, role: Role) -> None:
    if (old := roles.role_of(user)) == role:
        return
    roles.assign(user, role)
    if old == "admin":
        # Or they could come back as an admin by a link of their own.
        theirs = col(Invitation.inviter_id) == user.id
        invitations.revoke_where(session, theirs, col(Invitation.admits).is_(True))
        account_links.end_made_by(session, user)
    else:
        # A link that was made for a member must not open an admin's account.
        account_links.end_all(session, user, "password")
    audit.record(session, "account.role", user, f"from {old} to {role}")


def _lock_admins(session: Session) -> list[int]:
    """So that two admins cannot each demote the other at once."""
    active = select(User.id).where(col(User.is_admin), col(User.suspended_at).is_(None))
    return list(session.exec(active.order_by(col(User.id)).with_for_update(key_share=True)))


def _set_suspended(session: Session, user: User, suspended: bool) -> None:
    if suspended == (user.suspended_at is not None):
        return
    user.suspended_at = now() if suspended else None
    if suspended:
        _users.log_out_everywhere(user)
        account_links.end_all(session, user, "password", "email")
        account_links.end_made_by(session, user)
        invitations.revoke_where(session, col(Invitation.inviter_id) == user.id)
    audit.record(session, "account.suspend" if suspended else "account.reinstate", user)
