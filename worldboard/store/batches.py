"""Spreads a submission's episodes over the workers, as jobs."""

import math
from collections.abc import Sequence

from sqlmodel import Session

from worldboard.store import workers
from worldboard.store._site import Site
from worldboard.store.tables import Job, Submission

_LARGEST_BATCH = 12
"""A batch pays for one judge's start, and keeps short jobs waiting while it plays."""


def queue(site: Site, session: Session, submission: Submission, positions: Sequence[int]) -> None:
    sharers = max(2, workers.count_live(site, session))
    rounds = math.ceil(len(positions) / (sharers * _LARGEST_BATCH))
    batches = min(len(positions), sharers * rounds)
    for batch in range(batches):
        first, last = (len(positions) * edge // batches for edge in (batch, batch + 1))
        job = job_of(submission, "play")
        job.positions = list(positions[first:last])
        job.background = submission.user_id is None or bool(submission.rerun_of)
        site.add_job(session, job)


def job_of(submission: Submission, kind: str) -> Job:
    return Job(kind=kind, version_id=submission.version_id, submission_id=submission.id)
