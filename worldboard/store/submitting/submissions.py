"""Who sees a submission, what its team does with it, and how it ends."""

import re
from collections.abc import Iterable

from sqlalchemy import ColumnElement, true
from sqlmodel import Session, col, delete, or_, select

from worldboard.errors import ConflictError, NotFoundError
from worldboard.schemas import Status
from worldboard.store import webhooks
from worldboard.store._site import Site
from worldboard.store.identity import audit, roles, teams
from worldboard.store.identity.accounts import Account
from worldboard.store.submitting import conditions, intake
from worldboard.store.tables import (
    ALIVE,
    UNFINISHED,
    Entry,
    Job,
    Membership,
    Submission,
    Version,
    now,
)
from worldboard.store.versions import benchmarks
from worldboard.tracks import choose_conditions

_ID = re.compile(r"[0-9a-f]{16}")


def visible_to(reader: Account | None) -> ColumnElement[bool]:
    """A condition on a submission joined to its version."""
    if reader is None:
        return ~col(Version.draft) & ~col(Submission.private)
    if reader.is_organiser:
        return true()
    own_teams = select(Membership.team_id).where(Membership.user_id == reader.id)
    return ~col(Version.draft) & or_(
        ~col(Submission.private), col(Submission.team_id).in_(own_teams)
    )


def find(session: Session, submission_id: str, reader: Account | None) -> Submission:
    """Raises NotFoundError, alike for one that the reader may not see."""
    if _ID.fullmatch(submission_id):
        seen = select(Submission).join(Version)
        seen = seen.where(Submission.id == submission_id, visible_to(reader))
        if submission := session.exec(seen).first():
            return submission
    raise NotFoundError(
        f"There is no submission {submission_id[:40]!r} that you may see. Check the id. For a "
        "private one, log in or send your token."
    )


def lock(session: Session, submission_id: str) -> Submission | None:
    """Whoever changes a submission or its jobs locks it first, so that none can deadlock."""
    # FOR NO KEY UPDATE, so that a worker with the version's lock can still write its entry.
    return session.get(
        Submission, submission_id, with_for_update={"key_share": True}, populate_existing=True
    )


def may_manage(site: Site, account: Account | None, submission_id: str) -> bool:
    """Whether the account may cancel, publish or withdraw it."""
    with site.reading() as session:
        submission = find(session, submission_id, account)
        return account is not None and _manages(session, account, submission)


def add_conditions(
    site: Site, account: Account, submission_id: str, given: Iterable[str]
) -> list[str]:
    """Have it play these too, and give those that it lacked. Its score stays. Raises InputError."""
    with site.writing() as session:
        submission = _managed(session, account, submission_id)
        version = session.get_one(Version, submission.version_id)
        names = choose_conditions(benchmarks.manifest_of(site, version), given)
        if submission.status not in ALIVE:
            raise ConflictError(
                f"Submission {submission.id} has no score, so it plays no conditions. Submit again."
            )
        intake.check_open(version)
        intake.check_scorer(site, version)
        return conditions.ask(site, session, submission, names)


def cancel(site: Site, account: Account, submission_id: str) -> None:
    """One that is scored keeps its score, and stops playing its conditions."""
    with site.writing() as session:
        submission = _managed(session, account, submission_id)
        if submission.status == "cancelled":
            return
        version = session.get_one(Version, submission.version_id)
        audit.record(session, "submission.cancel", submission.id, str(version))
        if submission.status == "succeeded" and conditions.named(submission, "pending"):
            _cancel_conditions(site, session, account, submission, version)
            return
        if submission.status not in UNFINISHED:
            raise ConflictError(
                f"Submission {submission.id} has already {submission.status}, so there is nothing "
                "to cancel. A scored submission can be withdrawn."
            )
        # By now the team knows the sealed score of the entry that this one might replace.
        if version.is_over and version.sealed_tasks and not account.is_organiser:
            raise ConflictError(
                f"{version} has closed and shown its sealed scores, so only an organiser can "
                "cancel a submission to it. You can withdraw it once it is scored."
            )
        end(site, session, submission, "cancelled", charged=submission.heartbeat_at is not None)


def publish(site: Site, account: Account, submission_id: str) -> None:
    """Put a private or withdrawn submission on the board, now or when it is scored."""
    with site.writing() as session:
        submission = _managed(session, account, submission_id)
        if submission.status not in ALIVE:
            raise ConflictError(
                f"Submission {submission.id} has no score, so there is nothing to publish."
            )
        if not (submission.private or submission.withdrawn):
            return
        version = session.get_one(Version, submission.version_id, with_for_update=True)
        # After closing, a team could choose what to publish by its sealed score.
        intake.check_open(version)
        submission.private = submission.withdrawn = False
        submission.withdrawn_at = None
        audit.record(session, "submission.publish", submission.id, str(version))
        _rank_again(site, session, version)


def withdraw(site: Site, account: Account, submission_id: str) -> None:
    """Take it off the board now. A worker then ranks again, with the team's next best."""
    with site.writing() as session:
        submission = _managed(session, account, submission_id)
        if submission.status != "succeeded":
            raise ConflictError(
                f"Submission {submission.id} has no score, so it is on no board. "
                "One that has not ended can be cancelled."
            )
        if submission.withdrawn or submission.private:
            return
        submission.withdrawn, submission.withdrawn_at = True, now()
        version = session.get_one(Version, submission.version_id, with_for_update=True)
        session.exec(delete(Entry).where(col(Entry.submission_id) == submission.id))
        audit.record(session, "submission.withdraw", submission.id, str(version))
        _rank_again(site, session, version)


def fail(
    site: Site,
    session: Session,
    submission: Submission,
    error: str,
    *,
    charged: bool,
    site_fault: str | None = None,
) -> None:
    """One that is scored loses only the conditions that it has yet to play."""
    if submission.status == "succeeded":
        pending = conditions.named(submission, "pending")
        conditions.stop(site, session, submission, pending, "failed")
    else:
        end(site, session, submission, "failed", error=error, charged=charged)
        submission.site_fault = storable(site_fault)


def end(
    site: Site,
    session: Session,
    submission: Submission,
    status: Status,
    *,
    error: str | None = None,
    charged: bool = True,
) -> None:
    """The only way that one ends. Its jobs go too, which tells their workers to stop."""
    submission.status = status
    submission.stage = "ended"
    submission.error = storable(error)
    submission.charged &= charged
    submission.ended_at = now()
    if status != "succeeded":
        conditions.mark(submission, conditions.named(submission, "pending"), "cancelled")
    session.exec(delete(Job).where(col(Job.submission_id) == submission.id))
    webhooks.announce(site, session, submission)


def storable(error: str | None) -> str | None:
    """An error may quote the upload, and PostgreSQL takes neither NUL nor half a surrogate pair."""
    return error and error.replace("\0", "").encode(errors="replace").decode()


def _cancel_conditions(
    site: Site, session: Session, account: Account, submission: Submission, version: Version
) -> None:
    pending = conditions.named(submission, "pending")
    required = () if account.is_organiser else version.conditions or ()
    if not (own := [name for name in pending if name not in required]):
        raise ConflictError(
            f"The organiser has every submission to {version} play {', '.join(pending)}, so only "
            "an organiser can cancel that."
        )
    conditions.stop(site, session, submission, own, "cancelled")


def _rank_again(site: Site, session: Session, version: Version) -> None:
    version.board_revision += 1
    site.add_job(session, Job(kind="rank", version_id=version.id, submission_id=None))


def _manages(session: Session, account: Account, submission: Submission) -> bool:
    return account.is_organiser or teams.is_member(session, account.id, submission.team_id)


def _managed(session: Session, account: Account, submission_id: str) -> Submission:
    submission = find(session, submission_id, account)
    if not _manages(session, account, submission):
        refusal = "Only the team that made a submission, or an organiser, can change it."
        roles.require(account, "organise", refusal)
    return lock(session, submission.id) or submission
