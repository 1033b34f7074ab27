"""A cheap summary of all that boards are drawn from. While it is equal, so are they."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, func, select
from sqlmodel import col

from worldboard.store._site import Site
from worldboard.store.tables import (
    UNFINISHED,
    ApiToken,
    HumanScore,
    Ranking,
    Submission,
    Version,
    now,
)

_OF_SLUG = select(col(Version.id)).where(col(Version.slug) == bindparam("slug"))
# Of every benchmark, since a board shows its siblings. `board_revision` stands for the entries.
_VERSIONS = select(Version.__table__).order_by(col(Version.id))  # type: ignore[attr-defined]
_HUMANS = select(col(HumanScore.version_id), col(HumanScore.row)).order_by(
    col(HumanScore.version_id)
)
_VIEWS = select(func.count(), func.sum(Ranking.revision)).where(
    col(Ranking.version_id).in_(_OF_SLUG)
)
_UNFINISHED = select(func.count(), func.max(Submission.submitted_at)).where(
    col(Submission.status).in_(UNFINISHED)
)
# The sums keep SQLite to the index of statuses: the others hold every submission ever made.
_UNFINISHED_OF_SLUG = _UNFINISHED.where((col(Submission.version_id) + 0).in_(_OF_SLUG))
_UNFINISHED_BASELINES = _UNFINISHED.where((col(Submission.user_id) + 0).is_(None))


@dataclass(frozen=True)
class Stamp:
    fingerprint: int
    next_closing: datetime | None
    """When the clock alone will change a board."""
    drafts: frozenset[int]
    """The numbers of the benchmark's drafts."""
    unfinished: tuple[int, datetime] | None
    """If the benchmark has submissions that have not ended: how many, and when the last came.

    With no slug, these are the site's baselines.
    """


def read(site: Site, slug: str | None, *, other_views: bool) -> Stamp:
    """With `other_views`, it also follows the benchmark's views that are ranked after the board."""
    with site.engine.connect() as connection:
        versions = connection.execute(_VERSIONS).all()
        own = [each for each in versions if each.slug == slug]
        humans = connection.execute(_HUMANS).all()
        of_slug = {"slug": slug}
        views = connection.execute(_VIEWS, of_slug).one() if own and other_views else None
        unfinished = _UNFINISHED_BASELINES if slug is None else _UNFINISHED_OF_SLUG
        count, last = connection.execute(unfinished, of_slug).one()
    present = now()
    closings = (each.closes_at for each in versions if each.closes_at)
    next_closing = min((moment for moment in closings if moment > present), default=None)
    return Stamp(
        fingerprint=hash(repr([*map(tuple, versions), *map(tuple, humans), views, next_closing])),
        next_closing=next_closing,
        drafts=frozenset(each.number for each in own if each.draft),
        unfinished=(count, last) if last else None,
    )


def end_of_token(site: Site, token_id: int) -> datetime | None:
    """When the clock alone will stop it reading."""
    with site.engine.connect() as connection:
        ends = select(col(ApiToken.expires_at)).where(col(ApiToken.id) == token_id)
        return connection.scalar(ends)
