"""Runs the uploads that one version kept on another."""

from collections.abc import Hashable, Sequence

from sqlalchemy.orm import load_only
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from worldboard.errors import ConflictError
from worldboard.schemas import RerunOrder, Reruns
from worldboard.store._site import Site
from worldboard.store.submitting import conditions, intake
from worldboard.store.tables import ALIVE, Entry, Submission, Version
from worldboard.store.versions import benchmarks, lifecycle

_COPIED = ("team_id", "user_id", "name", "blob", "size", "private", "image", "image_digest")


def queue(site: Site, slug: str, number: int, order: RerunOrder) -> Reruns:
    """Safe to repeat: only what the version lacks, or failed to score, is queued."""
    with site.writing() as session:
        # Baselines are queued under this lock too.
        benchmarks.take_turn(session)
        target = benchmarks.lock(session, slug, number)
        intake.check_open(target)
        intake.check_scorer(site, target)
        source = _source(session, target, order.source)
        alive = _submissions(target).where(col(Submission.status).in_(ALIVE))
        present = set(map(_identity, session.exec(alive)))
        kept, queued = _kept(session, source, all_scored=order.all_scored), []
        for original in kept:
            if _identity(original) not in present:
                present.add(_identity(original))
                asked = conditions.named(original, "pending", "played", "failed")
                queued.append(intake.enqueue(site, session, target, _copy(original, target), asked))
        lifecycle.record(session, "rerun", target, f"from v{source.number}")
    return Reruns(source=source.number, queued=queued, skipped=len(kept) - len(queued))


def _source(session: Session, target: Version, number: int | None) -> Version:
    if number is None:
        return benchmarks.before(session, target)
    if number == target.number:
        raise ConflictError(f"{target} has scored its own submissions. Choose another source.")
    return benchmarks.find_any(session, target.slug, number)


def _kept(session: Session, source: Version, *, all_scored: bool) -> Sequence[Submission]:
    scored = _submissions(source).where(
        Submission.status == "succeeded", ~col(Submission.withdrawn)
    )
    chosen = scored if all_scored else scored.join(Entry)
    return session.exec(chosen.order_by(col(Submission.submitted_at))).all()


def _submissions(version: Version) -> SelectOfScalar[Submission]:
    without_results = load_only(*(getattr(Submission, name) for name in (*_COPIED, "conditions")))
    return select(Submission).where(Submission.version_id == version.id).options(without_results)


def _identity(submission: Submission) -> Hashable:
    """A baseline goes by its name, as a release may have changed its kit."""
    is_baseline = submission.user_id is None
    return submission.team_id, submission.name if is_baseline else submission.blob


def _copy(original: Submission, target: Version) -> Submission:
    same = {name: getattr(original, name) for name in _COPIED}
    return Submission(**same, version_id=target.id, rerun_of=original.id, charged=False)
