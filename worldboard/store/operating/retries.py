"""What an admin does about a fault: run a failed submission again, or a job without its pause."""

from sqlmodel import Session, select

from worldboard.errors import ConflictError, NotFoundError
from worldboard.schemas.operations import Hastened, Retried
from worldboard.store._clock import database_time
from worldboard.store._site import Site
from worldboard.store.identity import audit
from worldboard.store.identity.accounts import Account
from worldboard.store.operating import failures
from worldboard.store.scheduling import batches
from worldboard.store.submitting import conditions, intake, submissions
from worldboard.store.tables import UNFINISHED, Job, Submission, Team, Version
from worldboard.store.versions import benchmarks


def retry(site: Site, admin: Account, submission_id: str) -> Retried:
    """Queue it again under its own id, at no cost to a quota. Raises InputError.

    Its finished episodes stand, as they do when a batch passes to another worker: playing them
    anew would be a second draw of its score.
    """
    with site.writing() as session:
        # These are the locks under which baselines, re-runs and uploads look for a duplicate.
        benchmarks.take_turn(session)
        found = submissions.find(session, submission_id, admin)
        submission = submissions.lock(session, found.id) or found
        kept = submission.episodes_done
        if submission.status in UNFINISHED:
            if session.exec(select(Job.id).filter_by(submission_id=submission.id)).first():
                return Retried(submission=submission.id, queued=False, episodes_kept=kept)
            # Stranded, as only a damaged database can leave one.
        elif submission.status == "failed":
            _reopen(site, session, submission)
        else:
            ending = "was cancelled" if submission.status == "cancelled" else "is scored"
            raise ConflictError(
                f"Submission {submission.id} {ending}. Only one that failed can be retried."
            )
        site.add_job(session, batches.job_of(submission, "prepare"))
        audit.record(session, "submission.retry", submission.id, by=admin)
    return Retried(submission=submission.id, queued=True, episodes_kept=kept)


def run_now(site: Site, admin: Account, job_id: int) -> Hastened:
    """End the pause after a failed attempt. Any other job is left as it is. Raises InputError."""
    with site.writing() as session:
        if owner := session.exec(select(Job.submission_id).where(Job.id == job_id)).first():
            submissions.lock(session, owner)
        job = session.get(Job, job_id, with_for_update=True)
        if job is None:
            raise NotFoundError(f"There is no job {job_id}. It may have ended meanwhile.")
        moment = database_time(session.connection())
        if is_delayed := job.leased_until is None and job.not_before > moment:
            job.not_before = moment
            site.add_job(session, job)
            audit.record(session, "job.run", str(job_id), job.submission_id or "", by=admin)
    return Hastened(job=job_id, was_delayed=is_delayed)


def _reopen(site: Site, session: Session, submission: Submission) -> None:
    session.get_one(Team, submission.team_id, with_for_update={"key_share": True})
    version = session.get_one(Version, submission.version_id, with_for_update={"read": True})
    if obstacle := failures.obstacle_to_retrying(session, submission.id):
        raise ConflictError(f"Submission {submission.id} cannot be retried. {obstacle}")
    intake.check_scorer(site, version)
    submission.status, submission.stage = "queued", "waiting"
    submission.error = submission.site_fault = None
    submission.ended_at = submission.heartbeat_at = None
    # Its failure cancelled them: a team can do so only once it is scored.
    conditions.mark(submission, conditions.named(submission, "cancelled"), "pending")
