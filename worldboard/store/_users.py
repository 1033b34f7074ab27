"""Finding and adding users' rows."""

import secrets

from sqlmodel import Session, select

from worldboard.errors import NotFoundError
from worldboard.store._names import name_key
from worldboard.store.identity import teams
from worldboard.store.tables import Membership, User


def named(session: Session, name: str) -> User | None:
    return session.exec(select(User).where(User.key == name_key(name))).first()


def find(session: Session, who: int | str) -> User:
    """By id or by name. Raises NotFoundError."""
    user = session.get(User, who) if isinstance(who, int) else named(session, who)
    if user is None:
        raise NotFoundError(f"There is no user {str(who)[:100]!r}. Check the spelling.")
    return user


def add(session: Session, name: str, team_name: str = "") -> User:
    """In a new team of that name, or else of their own."""
    team = teams.add(session, team_name.strip() or teams.free_name(session, name))
    user = User(name=name, key=name_key(name), login_id=_new_login_id(), default_team_id=team.id)
    session.add(user)
    session.flush()
    session.add(Membership(user_id=user.id, team_id=team.id, is_owner=True))
    return user


def log_out_everywhere(user: User) -> None:
    user.login_id = _new_login_id()


def _new_login_id() -> str:
    return secrets.token_hex(16)
