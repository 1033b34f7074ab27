"""Whether a version can rank, from what has been scored on it."""

from contextlib import suppress

from sqlmodel import col, select

from worldboard.errors import NotFoundError
from worldboard.publishing import Attempt, assess
from worldboard.schemas import Assessment, Result
from worldboard.store._site import Site
from worldboard.store.tables import UNFINISHED, Submission
from worldboard.store.versions import benchmarks

_MOST_ATTEMPTS = 8
_HOW_TO_PLAY = "Submit trials to the draft, or import it again with its baselines."


def of_version(site: Site, slug: str, number: int) -> Assessment:
    """By its baselines and, for a draft, the latest trials. Raises NotFoundError."""
    by_the_site = col(Submission.user_id).is_(None)
    with site.reading() as session:
        version = benchmarks.find_any(session, slug, number)
        scored = select(Submission).filter_by(
            version_id=version.id, status="succeeded", withdrawn=False
        )
        chosen = (scored if version.draft else scored.where(by_the_site)).order_by(
            by_the_site.desc(), col(Submission.submitted_at).desc()
        )
        attempts = list(map(_attempt, session.exec(chosen.limit(_MOST_ATTEMPTS))))
    return assess(benchmarks.manifest_of(site, version), attempts, how_to_play=_HOW_TO_PLAY)


def of_draft(site: Site, slug: str, number: int) -> Assessment | None:
    """None if its track is gone: the draft's page must still offer to discard it."""
    with suppress(NotFoundError):
        return of_version(site, slug, number)
    return None


def is_being_played(site: Site, slug: str, number: int) -> bool:
    with site.reading() as session:
        own = select(Submission.id).filter_by(
            version_id=benchmarks.find_any(session, slug, number).id
        )
        return session.exec(own.where(col(Submission.status).in_(UNFINISHED))).first() is not None


def _attempt(row: Submission) -> Attempt:
    lost = Result.model_validate(row.result).diagnostics.lost
    return Attempt(row.name, row.scores or [], lost, baseline=row.user_id is None)
