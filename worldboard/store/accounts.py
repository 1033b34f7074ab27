"""Users, their passwords and their API tokens."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, select
from werkzeug.security import check_password_hash, generate_password_hash

from worldboard.errors import ConflictError, InputError, NotFoundError
from worldboard.store import teams
from worldboard.store._names import clean_name, name_key
from worldboard.store._site import Site
from worldboard.store.tables import ApiToken, Membership, User

MIN_PASSWORD_CHARACTERS = 8
_TOKEN_PREFIX = "wb_"


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    is_admin: bool
    login_id: str
    is_organiser: bool = False
    """True for admins too."""


@dataclass(frozen=True)
class TokenInfo:
    id: int
    label: str
    created_at: datetime


def sign_up(site: Site, name: str, password: str, team: str = "") -> Account:
    """A new user, in a new team of that name or else their own. Raises InputError."""
    name = clean_name(name, "user name")
    password_hash = _hash_password(password)
    taken = ConflictError(f"The user name {name!r} is taken. Choose another, or log in.")
    try:
        with site.writing() as session:
            if _named(session, name) is not None:
                raise taken
            user = _add_user(session, name, team)
            user.password_hash = password_hash
    except IntegrityError:
        raise taken from None
    return _account(user)


def ensure(site: Site, name: str, *, admin: bool = False) -> Account:
    """The user of this name, made without a password if new. `admin` promotes, never demotes."""
    name = clean_name(name, "user name")
    with site.writing() as session:
        user = _named(session, name) or _add_user(session, name)
        user.is_admin |= admin
    return _account(user)


def log_in(site: Site, name: str, password: str) -> Account | None:
    with site.reading() as session:
        user = _named(session, name)
    stored = user.password_hash if user else None
    # An unknown name takes as long as a wrong password.
    matches = check_password_hash(stored or _decoy_hash(), password)
    return _account(user) if user and stored and matches else None


def set_password(site: Site, account: Account, password: str) -> Account:
    """Also logs every browser out, so use the account that is returned."""
    password_hash = _hash_password(password)
    with site.writing() as session:
        user = session.get_one(User, account.id)
        user.password_hash = password_hash
        user.login_id = secrets.token_hex(16)
    return _account(user)


def by_login_id(site: Site, login_id: str) -> Account | None:
    with site.reading() as session:
        user = session.exec(select(User).where(User.login_id == login_id)).first()
    return _account(user) if user else None


def by_token(site: Site, token: str) -> Account | None:
    with site.reading() as session:
        query = select(User).join(ApiToken).where(ApiToken.sha256 == _hash_token(token))
        user = session.exec(query).first()
    return _account(user) if user else None


def create_token(site: Site, account: Account, label: str) -> str:
    """The token itself, which is never stored and cannot be shown again."""
    label = clean_name(label, "token's label")
    token = _TOKEN_PREFIX + secrets.token_hex(24)
    with site.writing() as session:
        session.add(ApiToken(user_id=account.id, label=label, sha256=_hash_token(token)))
    return token


def tokens(site: Site, account: Account) -> list[TokenInfo]:
    with site.reading() as session:
        query = select(ApiToken).where(ApiToken.user_id == account.id).order_by(col(ApiToken.id))
        return [TokenInfo(row.id, row.label, row.created_at) for row in session.exec(query)]


def revoke_token(site: Site, account: Account, token_id: int) -> None:
    with site.writing() as session:
        owned = session.exec(select(ApiToken).where(ApiToken.user_id == account.id))
        token = next((token for token in owned if token.id == token_id), None)
        if token is None:
            raise NotFoundError("You have no such token. It may be revoked already.")
        session.delete(token)


def _named(session: Session, name: str) -> User | None:
    return session.exec(select(User).where(User.key == name_key(name))).first()


def _add_user(session: Session, name: str, team_name: str = "") -> User:
    team = teams.add(session, team_name.strip() or teams.free_name(session, name))
    user = User(
        name=name, key=name_key(name), login_id=secrets.token_hex(16), default_team_id=team.id
    )
    session.add(user)
    session.flush()
    session.add(Membership(user_id=user.id, team_id=team.id))
    return user


def _account(user: User) -> Account:
    return Account(user.id, user.name, user.is_admin, user.login_id, user.is_admin)


def _hash_password(password: str) -> str:
    if len(password) < MIN_PASSWORD_CHARACTERS:
        raise InputError(f"The password is too short. Use {MIN_PASSWORD_CHARACTERS} characters.")
    return generate_password_hash(password)


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())


def _hash_token(token: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
