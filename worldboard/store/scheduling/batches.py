"""Spreads a submission's episodes over the workers, as jobs."""

import math
from collections.abc import Sequence

from sqlmodel import Session

from worldboard.store._site import Site
from worldboard.store.scheduling import workers
from worldboard.store.tables import Job, Submission, Version
from worldboard.store.versions import benchmarks
from worldboard.tracks import get_track

_LARGEST_BATCH = 12
"""A batch pays for one judge's start, and only one worker can play it at a time."""


def queue(site: Site, session: Session, submission: Submission, positions: Sequence[int]) -> None:
    resource = _resource_of(site, session, submission)
    sharers = max(2, workers.count_by_resource(site, session)[resource])
    rounds = math.ceil(len(positions) / (sharers * _LARGEST_BATCH))
    batches = min(len(positions), sharers * rounds)
    for batch in range(batches):
        first, last = (len(positions) * edge // batches for edge in (batch, batch + 1))
        job = job_of(submission, "play")
        job.positions = list(positions[first:last])
        job.resource = resource
        site.add_job(session, job)


def job_of(submission: Submission, kind: str) -> Job:
    """The only maker of a submission's jobs. Its score is never left to the background."""
    return Job(
        kind=kind,
        version_id=submission.version_id,
        submission_id=submission.id,
        team_id=submission.team_id,
        background=submission.is_background and kind in ("prepare", "play"),
    )


def _resource_of(site: Site, session: Session, submission: Submission) -> str:
    manifest = benchmarks.manifest_of(site, session.get_one(Version, submission.version_id))
    # Of outputs, nothing runs.
    for_agent = manifest.limits.gpus if submission.pieces is None else 0
    return "gpu" if for_agent or get_track(manifest.track).command_gpus(manifest.rules) else "cpu"
