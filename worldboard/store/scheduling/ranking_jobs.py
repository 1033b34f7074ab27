"""What a worker does to keep a board ranked. Each step raises LeaseLost if it comes too late.

All statistics run outside any transaction, so the board stays readable meanwhile.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sqlmodel import Session, col, select

from worldboard.evidence import provenance_of
from worldboard.results import Summary, summarise
from worldboard.schemas import EpisodeProvenance, Provenance
from worldboard.store._site import Site
from worldboard.store.leaderboards import rankings, views
from worldboard.store.leaderboards.rankings import Contender
from worldboard.store.scheduling import pipeline
from worldboard.store.scheduling.leases import Held, Lease, holding
from worldboard.store.submitting import conditions, submissions
from worldboard.store.tables import Entry, EpisodeResult, Job, Ranking, Submission, Version
from worldboard.store.versions import benchmarks
from worldboard.tracks import Manifest

MOST_ENTRIES_RANKED_AT_ONCE = 40
"""A board up to this size has all its views ranked with it. A larger one's follow behind."""


@dataclass(frozen=True)
class _Tally:
    """All that a submission's episodes add up to."""

    ranked: Summary
    sealed: Summary | None
    cost: dict[str, float]
    provenance: Provenance | None


def rank_board(site: Site, lease: Lease) -> None:
    """A submission succeeds in the transaction that puts it on the board."""
    manifest = benchmarks.manifest_of(site, lease.version)
    tally = _add_up(site, lease, manifest) if lease.submission else None
    while not _rank_board_once(site, lease, manifest, tally):
        pass


def rank_views(site: Site, lease: Lease, checkpoint: Callable[[], None]) -> None:
    """Bring every view up to date, the most outdated first. `checkpoint` may raise between two."""
    manifest = benchmarks.manifest_of(site, lease.version)
    lenses = views.every(lease.version, manifest)
    lenses.remove(views.main(lease.version, manifest))
    while True:
        with site.consistent() as session:
            version = session.get_one(Version, lease.version.id)
            revisions = rankings.revisions(session, version.id)
            scored = rankings.contenders(session, version.id)
            ids = set(session.exec(select(Entry.submission_id).filter_by(version_id=version.id)))
        chosen = rankings.choose(version, (each for each in scored if each.id in ids))
        revision = version.board_revision
        for lens in sorted(lenses, key=lambda lens: revisions.get(lens.key, -1)):
            if revisions.get(lens.key) != revision:
                ranking = _rank_view(site, version, lens, chosen, revision)
                with holding(site, lease) as held:
                    held.session.get_one(Version, version.id, with_for_update=True)
                    rankings.keep(held.session, [ranking])
                    held.job.attempts = 1
                checkpoint()
        with holding(site, lease) as held:
            present = held.session.get_one(Version, version.id, with_for_update=True)
            if present.board_revision == revision:
                held.session.delete(held.job)
                return


def _rank_board_once(site: Site, lease: Lease, manifest: Manifest, tally: _Tally | None) -> bool:
    """False if another worker changed the board meanwhile."""
    with site.consistent() as session:
        version = session.get_one(Version, lease.version.id)
        scored = rankings.contenders(session, version.id)
        if tally is not None:
            scored.append(_newcomer(session.get_one(Submission, lease.job.submission_id), tally))
    chosen, revision = rankings.choose(version, scored), version.board_revision + 1
    main = views.main(version, manifest)
    board = rankings.rank(version, main, chosen, {e.id: e.estimate for e in chosen}, revision)
    is_small = len(chosen) <= MOST_ENTRIES_RANKED_AT_ONCE
    others = [
        _rank_view(site, version, lens, chosen, revision)
        for lens in (views.every(version, manifest) if is_small else ())
        if lens != main
    ]
    with holding(site, lease) as held:
        if not rankings.replace_entries(held.session, version, rankings.entries_of(board, scored)):
            return False
        rankings.keep(held.session, [board, *others])
        if not is_small:
            _ask_for_views(site, held.session, version)
        if tally is None:
            held.session.delete(held.job)
        else:
            _succeed(site, held, tally)
    return True


def _rank_view(
    site: Site, version: Version, lens: views.Lens, chosen: Sequence[Contender], revision: int
) -> Ranking:
    with site.reading() as session:
        known = rankings.known_estimates(session, version.id, lens)
    return rankings.rank(version, lens, chosen, known, revision)


def _ask_for_views(site: Site, session: Session, version: Version) -> None:
    asked = select(Job.id).where(Job.version_id == version.id, Job.kind == "views")
    if session.exec(asked).first() is None:
        job = Job(kind="views", version_id=version.id, submission_id=None, background=True)
        site.add_job(session, job)


def _add_up(site: Site, lease: Lease, manifest: Manifest) -> _Tally:
    outcomes = pipeline.outcomes(site, lease)
    played = select(EpisodeResult.position, EpisodeResult.cost, EpisodeResult.provenance).where(
        col(EpisodeResult.submission_id) == lease.job.submission_id
    )
    # Not of sealed episodes, or an agent could tell of them by how long it takes.
    ranked = set(manifest.positions(manifest.ranked_split))
    with site.reading() as session:
        rows = session.exec(played).all()
    spent = [cost for position, cost, _ in rows if cost and position in ranked]
    origins = [EpisodeProvenance.model_validate(origin) for *_, origin in rows if origin]
    units = sorted({unit for cost in spent for unit in cost})
    return _Tally(
        ranked=summarise(manifest, outcomes),
        sealed=summarise(manifest, outcomes, "private") if manifest.positions("private") else None,
        cost={unit: fmean(cost.get(unit, 0.0) for cost in spent) for unit in units},
        provenance=provenance_of(manifest, origins) if len(origins) == len(rows) else None,
    )


def _newcomer(row: Submission, tally: _Tally) -> Contender:
    return Contender(
        id=row.id,
        team_id=row.team_id,
        name=row.name,
        submitted_at=row.submitted_at,
        private=row.private,
        withdrawn=False,
        withdrawn_at=None,
        estimate=rankings.as_estimate(tally.ranked.result.score, tally.ranked.result.ci),
        scores=rankings.as_table(tally.ranked.scores),
        sealed_scores=rankings.as_table(tally.sealed.scores if tally.sealed else None),
    )


def _succeed(site: Site, held: Held, tally: _Tally) -> None:
    submission = held.submission
    assert submission is not None
    submission.result, submission.scores = _stored(tally.ranked)
    if tally.sealed is not None:
        submission.sealed_result, submission.sealed_scores = _stored(tally.sealed)
    submission.cost = tally.cost
    submission.provenance = tally.provenance.model_dump() if tally.provenance else None
    submissions.end(site, held.session, submission, "succeeded")
    conditions.advance(site, held.session, submission)


def _stored(summary: Summary) -> tuple[dict[str, Any], list[list[float]]]:
    return summary.result.model_dump(mode="json"), summary.scores
