"""The steps that workers write: prepare and play. Each raises LeaseLost if it comes too late."""

import json
import math

from sqlmodel import select

from worldboard.evidence import Record, dossier_of
from worldboard.schemas import Outcome
from worldboard.store import benchmarks, submissions, workers
from worldboard.store._site import Site
from worldboard.store.leases import Lease, holding
from worldboard.store.tables import EpisodeResult, Job

_LARGEST_BATCH = 12
"""A batch pays for one judge's start, and keeps short jobs waiting while it plays."""


def refuse(site: Site, lease: Lease, reason: str, *, charged: bool = True) -> None:
    """The upload is at fault."""
    with holding(site, lease) as held:
        assert held.submission is not None
        submissions.end(held.session, held.submission, "failed", error=reason, charged=charged)


def plan_batches(site: Site, lease: Lease, pieces: str | None = None) -> None:
    """End `prepare` by spreading the episodes over the workers."""
    positions = benchmarks.manifest_of(site, lease.version).schedule()
    with holding(site, lease) as held:
        assert held.submission is not None
        sharers = max(2, workers.count_live(site, held.session))
        rounds = math.ceil(len(positions) / (sharers * _LARGEST_BATCH))
        batches = min(len(positions), sharers * rounds)
        for batch in range(batches):
            first, last = (len(positions) * edge // batches for edge in (batch, batch + 1))
            job = _next_job(held.job, "play", positions[first:last])
            job.background = held.submission.user_id is None or bool(held.submission.rerun_of)
            site.add_job(held.session, job)
        held.submission.stage, held.submission.pieces = "waiting", pieces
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
    """The last batch to end asks for the ranking."""
    with holding(site, lease) as held:
        others = select(Job.id).where(
            Job.submission_id == held.job.submission_id, Job.id != held.job.id
        )
        if held.session.exec(others).first() is None:
            site.add_job(held.session, _next_job(held.job, "rank", []))
        held.session.delete(held.job)


def _next_job(job: Job, kind: str, positions: list[int]) -> Job:
    return Job(
        kind=kind, version_id=job.version_id, submission_id=job.submission_id, positions=positions
    )
