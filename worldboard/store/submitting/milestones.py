"""Logs each change of a submission's status once it has committed, whichever code made it."""

import logging

from sqlalchemy import event
from sqlalchemy.orm import PassiveFlag, Session
from sqlalchemy.orm.attributes import get_history

from worldboard._logs import about
from worldboard.store.tables import Submission

_PENDING = "milestones"
_LONGEST_CAUSE = 200

log = logging.getLogger(__name__)


def log_them() -> None:
    """From now on, for every site in this process. Safe to repeat."""
    if not event.contains(Session, "after_flush", _note):
        event.listen(Session, "after_flush", _note)
        event.listen(Session, "after_commit", _tell)
        event.listen(Session, "after_rollback", _forget)


def _note(session: Session, _context: object) -> None:
    for row in (*session.new, *session.dirty):
        if isinstance(row, Submission) and _has_new_status(row):
            news = "accepted" if row in session.new else _news_of(row)
            session.info.setdefault(_PENDING, []).append((row.id, row.status, news))


def _has_new_status(row: Submission) -> bool:
    return bool(get_history(row, "status", PassiveFlag.PASSIVE_NO_INITIALIZE).added)


def _news_of(row: Submission) -> str:
    if row.status == "failed":
        return f"failed: {(row.error or '')[:_LONGEST_CAUSE]!r}"
    return "queued again" if row.status == "queued" else row.status


def _tell(session: Session) -> None:
    for submission_id, status, news in session.info.pop(_PENDING, ()):
        with about(submission=submission_id, status=status):
            log.info("Submission %s.", news)


def _forget(session: Session) -> None:
    session.info.pop(_PENDING, None)
