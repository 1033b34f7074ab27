"""The steps that workers write: prepare and play. Each raises LeaseLost if it comes too late."""

import json

from sqlmodel import select

from worldboard.evidence import Record, dossier_of
from worldboard.results import summarise
from worldboard.schemas import Outcome
from worldboard.store._site import Site
from worldboard.store.scheduling import batches
from worldboard.store.scheduling.leases import Lease, holding
from worldboard.store.submitting import conditions, submissions
from worldboard.store.tables import EpisodeResult, Job
from worldboard.store.versions import benchmarks


def refuse(
    site: Site, lease: Lease, reason: str, *, charged: bool = True, ours: bool = False
) -> None:
    """The upload is at fault, or if `ours`, the site lacks what it needs."""
    with holding(site, lease) as held:
        assert held.submission is not None
        submissions.fail(
            site,
            held.session,
            held.submission,
            reason,
            charged=charged,
            site_fault=reason if ours else None,
        )


def plan_batches(site: Site, lease: Lease, pieces: str | None = None) -> None:
    """End `prepare` by spreading the episodes over the workers."""
    positions = benchmarks.manifest_of(site, lease.version).schedule()
    with holding(site, lease) as held:
        assert held.submission is not None
        held.submission.stage, held.submission.pieces = "waiting", pieces
        batches.queue(site, held.session, held.submission, positions)
        if pieces is not None:
            # Outputs answer the handout, which holds no condition's episodes.
            conditions.mark(held.submission, held.submission.conditions or (), "cancelled")
            held.submission.episodes_total = len(positions)
        held.session.delete(held.job)


def outcomes(site: Site, lease: Lease) -> dict[int, Outcome]:
    """What the lease's submission has played so far, by position."""
    played = select(EpisodeResult.position, EpisodeResult.outcome).where(
        EpisodeResult.submission_id == lease.job.submission_id
    )
    with site.reading() as session:
        return {position: Outcome.model_validate(row) for position, row in session.exec(played)}


def record_episode(site: Site, lease: Lease, record: Record) -> None:
    """The first result of an episode stands."""
    manifest = benchmarks.manifest_of(site, lease.version)
    dossier = dossier_of(record, manifest, lease.version.digest)
    evidence_blob = site.blobs.put(record.transcript)
    exchanges_blob = site.blobs.put(dossier.exchanges) if dossier.exchanges else None
    log_blob = site.blobs.put(record.log) if record.log else None
    with holding(site, lease) as held:
        assert held.submission is not None
        if held.session.get(EpisodeResult, (held.submission.id, record.position)) is not None:
            return
        held.session.add(
            EpisodeResult(
                submission_id=held.submission.id,
                position=record.position,
                outcome=record.outcome.model_dump(),
                evidence_blob=evidence_blob,
                log_blob=log_blob,
                worker=lease.worker,
                cost=dict(record.cost),
                provenance=json.loads(dossier.provenance),
                exchanges_blob=exchanges_blob,
                chain=dossier.chain,
            )
        )
        held.submission.episodes_done += 1
        held.job.attempts = 1


def end_batch(site: Site, lease: Lease) -> None:
    """The last batch to end asks for the ranking, or for the scores of conditions."""
    with holding(site, lease) as held:
        assert held.submission is not None
        held.session.delete(held.job)
        others = select(Job.id).where(Job.submission_id == held.submission.id).limit(1)
        if held.submission.status == "succeeded":
            conditions.advance(site, held.session, held.submission)
        elif held.session.exec(others).first() is None:
            site.add_job(held.session, batches.job_of(held.submission, "rank"))


def score_conditions(site: Site, lease: Lease) -> None:
    """Add those that have been played in full to the result. No board changes."""
    assert lease.submission is not None
    manifest, played = benchmarks.manifest_of(site, lease.version), outcomes(site, lease)
    asked = conditions.named(lease.submission, "pending", "played")
    scored = conditions.complete(manifest, asked, set(played))
    result = summarise(manifest, played, conditions=scored).result
    with holding(site, lease) as held:
        assert held.submission is not None
        held.submission.result = result.model_dump(mode="json")
        conditions.mark(held.submission, scored, "played")
        held.session.delete(held.job)
        conditions.advance(site, held.session, held.submission)
