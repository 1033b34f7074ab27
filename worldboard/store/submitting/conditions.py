"""A submission's extra conditions. They are played once it is ranked, so nothing that befalls
them touches its score, and more can be asked for later. The caller holds the submission's lock.
"""

from collections.abc import Iterable

from sqlmodel import Session, col, delete, select

from worldboard.errors import ConflictError
from worldboard.schemas import ConditionState
from worldboard.store._site import Site
from worldboard.store.scheduling import batches
from worldboard.store.tables import EpisodeResult, Job, Submission, Version
from worldboard.store.versions import benchmarks
from worldboard.tracks import Manifest


def named(submission: Submission, *states: ConditionState) -> list[str]:
    return [name for name, state in (submission.conditions or {}).items() if state in states]


def mark(submission: Submission, names: Iterable[str], state: ConditionState) -> None:
    if changes := dict.fromkeys(names, state):
        submission.conditions = (submission.conditions or {}) | changes


def ask(site: Site, session: Session, submission: Submission, names: Iterable[str]) -> list[str]:
    """Gives those of `names` that are new to it. Raises ConflictError."""
    new = [name for name in names if name not in named(submission, "pending", "played")]
    # Or stopping and starting an episode would spend a model's budget over and over.
    if stopped := [name for name in new if name in named(submission, "cancelled")]:
        raise ConflictError(
            f"The condition {stopped[0]} was cancelled for submission {submission.id}, and cannot "
            "be taken up again. Leave it out, or submit a changed file."
        )
    if new and submission.pieces is not None:
        raise ConflictError(
            f"Submission {submission.id} is a model's outputs, and only a program can play extra "
            "conditions."
        )
    mark(submission, new, "pending")
    advance(site, session, submission)
    return new


def stop(
    site: Site,
    session: Session,
    submission: Submission,
    names: Iterable[str],
    state: ConditionState,
) -> None:
    """For a scored submission. Its other conditions go on from the episodes that have ended."""
    mark(submission, names, state)
    session.exec(delete(Job).where(col(Job.submission_id) == submission.id))
    advance(site, session, submission)


def advance(site: Site, session: Session, submission: Submission) -> None:
    """Count its episodes anew and, if it is scored and has no job, give it the next."""
    if not submission.conditions:
        return
    manifest = benchmarks.manifest_of(site, session.get_one(Version, submission.version_id))
    of_played = select(EpisodeResult.position).filter_by(submission_id=submission.id)
    played, pending = set(session.exec(of_played)), named(submission, "pending")
    unplayed = [at for at in manifest.condition_positions(pending) if at not in played]
    submission.episodes_total = len({*manifest.schedule(), *played, *unplayed})
    is_busy = session.exec(select(Job.id).filter_by(submission_id=submission.id)).first()
    if submission.status != "succeeded" or is_busy:
        return
    if complete(manifest, pending, played):
        site.add_job(session, batches.job_of(submission, "conditions"))
    elif unplayed:
        batches.queue(site, session, submission, unplayed)


def complete(manifest: Manifest, names: Iterable[str], played: set[int]) -> list[str]:
    """Those of `names` whose episodes have all ended."""
    return [name for name in names if played.issuperset(manifest.condition_positions([name]))]
