"""Links that act on an account once: to set its password, or to confirm its email address."""

from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, func, select, update

from worldboard.errors import NotFoundError
from worldboard.store._codes import hash_of, new_code
from worldboard.store.identity import teams
from worldboard.store.tables import AccountLink, User, now

Purpose = Literal["password", "email"]

MAILS_AN_HOUR = 5
PATHS: dict[Purpose, str] = {"password": "/password/reset", "email": "/email/confirm"}

_HOUR = timedelta(hours=1)


def issue(
    session: Session,
    user: User,
    purpose: Purpose,
    lasts: timedelta,
    email: str | None = None,
    *,
    maker_id: int | None = None,
) -> tuple[str, datetime]:
    """The link's path and query, and when it expires."""
    spent = (col(AccountLink.expires_at) < now()) & (col(AccountLink.created_at) < now() - _HOUR)
    session.exec(delete(AccountLink).where(col(AccountLink.user_id) == user.id, spent))
    code, expiry = new_code(), now() + lasts
    session.add(
        AccountLink(
            sha256=hash_of(code),
            user_id=user.id,
            purpose=purpose,
            email=email,
            maker_id=maker_id,
            expires_at=expiry,
        )
    )
    # In the query, which request logs leave out.
    return f"{PATHS[purpose]}?code={code}", expiry


def may_mail(session: Session, user: User) -> bool:
    """False once an account has caused its share of mail, so that no inbox can be flooded."""
    sent = select(func.count()).where(
        AccountLink.user_id == user.id,
        col(AccountLink.email).is_not(None),
        AccountLink.created_at > now() - _HOUR,
    )
    return session.exec(sent).one() < MAILS_AN_HOUR


def find(session: Session, code: str, purpose: Purpose) -> tuple[User, AccountLink]:
    """Raises NotFoundError."""
    query = select(User, AccountLink).join(AccountLink).execution_options(populate_existing=True)
    found = session.exec(
        query.where(
            AccountLink.sha256 == hash_of(code),
            AccountLink.purpose == purpose,
            AccountLink.expires_at > now(),
            col(User.suspended_at).is_(None),
        )
    ).first()
    if found is None:
        raise NotFoundError(
            "This link has been used, has expired, or is not whole. Ask for a new one."
        )
    return found


def spend(session: Session, code: str, purpose: Purpose) -> tuple[User, AccountLink]:
    """Of two who race for it, one fails. Raises NotFoundError."""
    teams.lock_user(session, find(session, code, purpose)[0].id)
    user, link = find(session, code, purpose)
    end_all(session, user, purpose)
    return user, link


def end_all(session: Session, user: User, *purposes: Purpose) -> None:
    _end(session, (col(AccountLink.user_id) == user.id) & col(AccountLink.purpose).in_(purposes))


def end_made_by(session: Session, admin: User) -> None:
    _end(session, col(AccountLink.maker_id) == admin.id)


def _end(session: Session, which: ColumnElement[bool]) -> None:
    # The rows stay, as they count the mail that was sent.
    session.exec(update(AccountLink).where(which).values(expires_at=col(AccountLink.created_at)))
