"""The audit log: who did what, when, and from where. It is given no secret.

An act is recorded in its own transaction, so it and its event stand or fall together.
"""

import getpass
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, or_, select

from worldboard.schemas import accounts as shapes
from worldboard.store._moments import parse_moment
from worldboard.store._names import name_key
from worldboard.store._site import Site
from worldboard.store.identity.roles import Account
from worldboard.store.tables import AuditEvent, User

_LONGEST_TEXT = 300
_LARGEST_ID = 2**31 - 1
_STRANGERS_KEPT_FOR = 100_000
"""Events. Anyone can be refused, as often as they like, so that must not fill the disk."""
_SWEPT_AT_ONCE = 1000


@dataclass
class Origin:
    """Where acts come from, for the length of a request."""

    via: str
    address: str
    actor: Account | None = None
    recorded: bool = False


_origin: ContextVar[Origin | None] = ContextVar("audit_origin", default=None)


@contextmanager
def coming_from(origin: Origin) -> Iterator[Origin]:
    """Outside this, acts are those of a command on the server."""
    outer = _origin.get()
    _origin.set(origin)
    try:
        yield origin
    finally:
        _origin.set(outer)


def record(
    session: Session,
    action: str,
    target: User | Account | str = "",
    detail: str = "",
    *,
    by: User | Account | None = None,
    refused: bool = False,
) -> None:
    """`by` is for an act that itself shows who does it, such as a log-in."""
    origin = _origin.get() or Origin("cli", _this_login())
    actor = by or origin.actor
    event = AuditEvent(
        actor_id=actor.id if actor else None,
        subject_id=None if isinstance(target, str) else target.id,
        token_id=origin.actor.token_id if origin.actor else None,
        action=action,
        target=_printable(target if isinstance(target, str) else target.name),
        detail=_printable(detail),
        via=origin.via,
        address=_printable(origin.address),
        refused=refused,
    )
    session.add(event)
    if refused and actor is None:
        session.flush()
        _forget_strangers(session, event.id - _STRANGERS_KEPT_FOR)
    origin.recorded = True


def note(
    site: Site,
    action: str,
    target: User | Account | str = "",
    detail: str = "",
    *,
    by: User | Account | None = None,
    refused: bool = False,
) -> None:
    """`record`, for an act that has no transaction open."""
    with site.writing() as session:
        record(session, action, target, detail, by=by, refused=refused)


def read(site: Site, wanted: shapes.AuditFilter) -> tuple[list[shapes.AuditEvent], int | None]:
    """Newest first, with the `before` of the next page if there is one. Raises InputError."""
    query = select(AuditEvent, User.name).outerjoin(User, col(User.id) == AuditEvent.actor_id)
    query = query.where(*_conditions(wanted)).order_by(col(AuditEvent.id).desc())
    with site.reading() as session:
        rows = session.exec(query.limit(wanted.limit + 1)).all()
    events = [shapes.AuditEvent(**row.model_dump(), actor=actor) for row, actor in rows]
    page = events[: wanted.limit]
    return page, page[-1].id if len(events) > len(page) else None


def _forget_strangers(session: Session, last_id: int) -> None:
    # A short range, since all the acts before it are kept and would be read each time.
    old = select(AuditEvent.id).where(
        col(AuditEvent.id).between(last_id - _SWEPT_AT_ONCE, last_id),
        col(AuditEvent.refused),
        col(AuditEvent.actor_id).is_(None),
    )
    unclaimed = old.correlate(None).with_for_update(skip_locked=True)
    session.exec(delete(AuditEvent).where(col(AuditEvent.id).in_(unclaimed)))


def _conditions(wanted: shapes.AuditFilter) -> Iterator[ColumnElement[bool]]:
    if wanted.user.strip():
        user = select(User.id).where(User.key == name_key(wanted.user)).correlate(None)
        yield or_(col(AuditEvent.actor_id).in_(user), col(AuditEvent.subject_id).in_(user))
    if action := _printable(wanted.action.strip().lower()):
        named = col(AuditEvent.action)
        yield or_(named == action, named.startswith(f"{action}.", autoescape=True))
    if text := _printable(wanted.text.strip()):
        searched = (AuditEvent.target, AuditEvent.detail, AuditEvent.address)
        yield or_(*(col(each).icontains(text, autoescape=True) for each in searched))
    if wanted.refused:
        yield col(AuditEvent.refused).is_(True)
    if wanted.since.strip():
        yield col(AuditEvent.at) >= parse_moment(wanted.since)
    if wanted.until.strip():
        yield col(AuditEvent.at) < parse_moment(wanted.until)
    if wanted.before is not None:
        yield col(AuditEvent.id) < min(wanted.before, _LARGEST_ID)


def _printable(text: str) -> str:
    """One line that any database takes, so that no text can forge or block an event."""
    return "".join(each if each.isprintable() else "\ufffd" for each in text[:_LONGEST_TEXT])


def _this_login() -> str:
    try:
        user = getpass.getuser()
    except (KeyError, OSError):
        # A container's user may have no name.
        user = "unnamed"
    return f"{user}@{socket.gethostname()}"
