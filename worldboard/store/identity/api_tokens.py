"""API tokens: their scopes, expiry, last use and revocation."""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy.exc import OperationalError
from sqlmodel import Session, col, select, update

from worldboard.errors import ForbiddenError, InputError, NotFoundError
from worldboard.schemas.accounts import Scope, TokenInfo
from worldboard.store._codes import hash_of, new_code
from worldboard.store._moments import write_moment
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.identity import audit, roles
from worldboard.store.identity.roles import Account
from worldboard.store.tables import ApiToken, User, now

MAX_DAYS = 3650

_PREFIX = "wb_"
_USE_NOTED_EVERY = timedelta(minutes=5)


class TokenError(InputError):
    """A token does not say who is calling."""


def create_token(
    site: Site, account: Account, label: str, *, scope: Scope | None = None, days: int | None = None
) -> str:
    """The token itself, which is never stored and cannot be shown again. Raises InputError."""
    label = clean_name(label, "token's label")
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise InputError(f"A token lasts from 1 to {MAX_DAYS} days, or has no end. Choose again.")
    if scope is not None and scope not in (allowed := roles.scopes_of(account.role)):
        raise ForbiddenError(
            f"The scope '{scope}' is past the role of {account.name}, which is {account.role}. "
            f"Use one of: {', '.join(allowed)}."
        )
    token = _PREFIX + new_code()
    row = ApiToken(user_id=account.id, label=label, sha256=hash_of(token), scope=scope)
    row.expires_at = now() + timedelta(days=days) if days else None
    with site.writing() as session:
        if session.get_one(User, account.id).suspended_at:
            raise ForbiddenError(
                f"{account.name} is suspended, so a token would not work. "
                "`worldboard admin reinstate` lifts that."
            )
        session.add(row)
        session.flush()
        until = f"until {write_moment(row.expires_at)}" if row.expires_at else "no end"
        audit.record(session, "token.create", account, f"{_named(row)}: {scope or 'all'}, {until}")
    return token


def authenticate(site: Site, token: str) -> Account:
    """Raises TokenError, which says why."""
    query = select(User, ApiToken).join(ApiToken).where(ApiToken.sha256 == hash_of(token))
    with site.reading() as session:
        found = session.exec(query).first()
    if found is None:
        raise TokenError("This site does not know the token. It may have been revoked.")
    user, row = found
    if row.revoked_at:
        raise TokenError(f"The token was revoked on {write_moment(row.revoked_at)}.")
    if row.expires_at and row.expires_at <= now():
        raise TokenError(f"The token expired on {write_moment(row.expires_at)}.")
    if user.suspended_at:
        raise TokenError("The token's owner is suspended. Only an admin can lift that.")
    _note_use(site, row)
    return roles.account_of(user, row)


def by_token(site: Site, token: str) -> Account | None:
    try:
        return authenticate(site, token)
    except TokenError:
        return None


def tokens(site: Site, account: Account) -> list[TokenInfo]:
    """Oldest first, but for the revoked."""
    with site.reading() as session:
        return [
            TokenInfo(**row.model_dump(), expired=bool(row.expires_at and row.expires_at <= now()))
            for row in _kept(session, account.id)
        ]


def revoke_token(site: Site, account: Account, token_id: int) -> None:
    """One of this account's. Raises NotFoundError."""
    with site.writing() as session:
        token = next((each for each in _kept(session, account.id) if each.id == token_id), None)
        if token is None:
            raise NotFoundError(f"{account.name} has no such token. It may be revoked already.")
        _revoke(session, account, token)


def revoke_all(session: Session, owner: Account | User) -> int:
    kept = _kept(session, owner.id)
    for token in kept:
        _revoke(session, owner, token)
    return len(kept)


def _revoke(session: Session, owner: Account | User, token: ApiToken) -> None:
    token.revoked_at = now()
    audit.record(session, "token.revoke", owner, _named(token))


def _kept(session: Session, user_id: int) -> list[ApiToken]:
    query = select(ApiToken).where(ApiToken.user_id == user_id, col(ApiToken.revoked_at).is_(None))
    return list(session.exec(query.order_by(col(ApiToken.id))))


def _note_use(site: Site, token: ApiToken) -> None:
    if token.last_used_at and now() - token.last_used_at < _USE_NOTED_EVERY:
        return
    # A database that is full still serves readers.
    with suppress(OperationalError), site.writing() as session:
        session.exec(
            update(ApiToken).where(col(ApiToken.id) == token.id).values(last_used_at=now())
        )


def _named(token: ApiToken) -> str:
    return f"#{token.id} {token.label}"
