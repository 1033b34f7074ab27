"""Users and their passwords."""

import secrets
from functools import cache

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select
from werkzeug.security import check_password_hash, generate_password_hash

from worldboard.errors import ForbiddenError, InputError
from worldboard.schemas.accounts import TokenInfo
from worldboard.store import _users
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.identity import account_links, audit, people, registration, teams
from worldboard.store.identity.api_tokens import by_token, create_token, revoke_token, tokens
from worldboard.store.identity.roles import Account, account_of
from worldboard.store.tables import User

__all__ = [
    "MIN_PASSWORD_CHARACTERS",
    "Account",
    "TokenInfo",
    "admit",
    "by_login_id",
    "by_token",
    "check_password",
    "create_token",
    "ensure",
    "has_password",
    "hash_password",
    "log_in",
    "replace_password",
    "revoke_token",
    "set_password",
    "sign_up",
    "tokens",
]

MIN_PASSWORD_CHARACTERS = 8


def sign_up(
    site: Site, name: str, password: str, team: str = "", *, invitation: str = ""
) -> Account:
    """A new user, in a new team of that name or else their own. Raises InputError."""
    registration.check(site, invitation)
    name = clean_name(name, "user name")
    password_hash = hash_password(password)
    try:
        with site.writing() as session:
            user = registration.register(site, session, name, team, invitation)
            user.password_hash = password_hash
    except IntegrityError:
        raise registration.taken(name) from None
    return account_of(user)


def ensure(site: Site, name: str, *, admin: bool = False) -> Account:
    """The user of this name, made without a password if new. `admin` promotes, never demotes."""
    name = clean_name(name, "user name")
    with site.writing() as session:
        if (user := _users.named(session, name)) is None:
            user = _users.add(session, name)
            audit.record(session, "account.create", user)
        if admin and not user.is_admin:
            people.set_role(session, user, "admin")
    return account_of(user)


def log_in(site: Site, name: str, password: str) -> Account | None:
    """Raises ForbiddenError for the right password of a suspended user."""
    with site.reading() as session:
        user = _users.named(session, name)
    if not _matches(user, password) or user is None:
        # A name that is nobody's may be a password in the wrong field, so it is not kept.
        cause = "wrong password" if user else "unknown user"
        audit.note(site, "session.login", user or "", cause, refused=True)
        return None
    return admit(site, user, "with a password")


def admit(site: Site, user: User, way: str) -> Account:
    """The last step of any log-in. Raises ForbiddenError."""
    if user.suspended_at:
        audit.note(site, "session.login", user, "suspended", refused=True)
        raise ForbiddenError("This account is suspended. Only an admin can lift that.")
    audit.note(site, "session.login", user, way, by=user)
    return account_of(user)


def has_password(site: Site, account: Account) -> bool:
    with site.reading() as session:
        return session.get_one(User, account.id).password_hash is not None


def check_password(site: Site, account: Account, password: str) -> None:
    """Before a change to the ways into an account, if it has a password. Raises InputError."""
    with site.reading() as session:
        user = session.get_one(User, account.id)
    if user.password_hash is not None and not _matches(user, password):
        audit.note(site, "password.check", user, "wrong password", refused=True)
        raise InputError("The current password is wrong, so nothing was changed. Try again.")


def set_password(site: Site, account: Account, password: str) -> Account:
    """Also logs every browser out, so use the account that is returned."""
    password_hash = hash_password(password)
    with site.writing() as session:
        user = teams.lock_user(session, account.id)
        replace_password(session, user, password_hash)
        audit.record(session, "password.change", user)
    return account_of(user)


def replace_password(session: Session, user: User, password_hash: str) -> None:
    """Whatever the old one let someone start ends with it."""
    user.password_hash = password_hash
    _users.log_out_everywhere(user)
    account_links.end_all(session, user, "password", "email")


def by_login_id(site: Site, login_id: str) -> Account | None:
    query = select(User).where(User.login_id == login_id, col(User.suspended_at).is_(None))
    with site.reading() as session:
        user = session.exec(query).first()
    return account_of(user) if user else None


def hash_password(password: str) -> str:
    """Raises InputError."""
    if len(password) < MIN_PASSWORD_CHARACTERS:
        raise InputError(f"The password is too short. Use {MIN_PASSWORD_CHARACTERS} characters.")
    try:
        return generate_password_hash(password)
    except UnicodeError:
        raise InputError("The password is not UTF-8. Type it again.") from None


def _matches(user: User | None, password: str) -> bool:
    stored = user.password_hash if user else None
    # An unknown name takes as long as a wrong password.
    return check_password_hash(stored or _decoy_hash(), password) and stored is not None


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())
