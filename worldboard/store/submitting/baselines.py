"""How far the site's own submissions have come."""

from sqlmodel import col, select

from worldboard.store._site import Site
from worldboard.store.scheduling import workers
from worldboard.store.tables import UNFINISHED, Submission
from worldboard.store.versions import benchmarks

_OWN = select(Submission.id).where(col(Submission.user_id).is_(None))


def any_on(site: Site, slug: str, number: int) -> bool:
    with site.reading() as session:
        version = benchmarks.find_any(session, slug, number)
        return session.exec(_OWN.where(Submission.version_id == version.id)).first() is not None


def under_way(site: Site) -> bool:
    """Whether some have yet to end, and there is a worker to end them."""
    unfinished = _OWN.where(col(Submission.status).in_(UNFINISHED))
    with site.reading() as session:
        return bool(session.exec(unfinished).first() and workers.count_live(site, session))
