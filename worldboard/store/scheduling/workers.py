"""Which workers are alive, and what they offer."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, and_, col, delete, func, select, update

from worldboard.store._clock import database_time
from worldboard.store._site import Site
from worldboard.store.tables import Worker


def report(
    site: Site,
    worker_id: str,
    *,
    host: str = "",
    resources: Sequence[str] = ("cpu",),
    draining: bool = False,
) -> None:
    # Two of its threads may be the first to report.
    with suppress(IntegrityError), site.writing() as session:
        state: dict[str, Any] = {
            "seen_at": database_time(session.connection()),
            "host": host,
            "resources": ",".join(resources),
            "draining": draining,
        }
        if not session.exec(update(Worker).filter_by(id=worker_id).values(state)).rowcount:
            session.add(Worker(id=worker_id, **state))


def leave(site: Site, worker_id: str) -> None:
    with site.writing() as session:
        session.exec(delete(Worker).where(col(Worker.id) == worker_id))


def live(site: Site) -> int:
    with site.reading() as session:
        return count_live(site, session)


def count_live(site: Site, session: Session) -> int:
    """Those that take jobs."""
    takes_jobs = taking_jobs(site, database_time(session.connection()))
    return session.exec(select(func.count()).where(takes_jobs)).one()


def count_by_resource(site: Site, session: Session) -> Counter[str]:
    takes_jobs = taking_jobs(site, database_time(session.connection()))
    offers = session.exec(select(Worker.resources).where(takes_jobs))
    return Counter(resource for offer in offers for resource in offer.split(","))


def taking_jobs(site: Site, moment: datetime) -> ColumnElement[bool]:
    since = moment - timedelta(seconds=site.settings.lease_seconds)
    return and_(Worker.seen_at > since, Worker.resources != "", ~col(Worker.draining))


def forget_dead(site: Site) -> None:
    """Those silent for two leases: whatever they still write is refused."""
    with site.writing() as session:
        silence = timedelta(seconds=2 * site.settings.lease_seconds)
        dead = select(Worker.id).where(
            Worker.seen_at < database_time(session.connection()) - silence
        )
        session.exec(
            delete(Worker).where(col(Worker.id).in_(dead.with_for_update(skip_locked=True)))
        )


def is_known(site: Site, worker_id: str) -> bool:
    with site.reading() as session:
        return session.get(Worker, worker_id) is not None
