"""A version's steps from draft to retirement. Each takes its row lock, and none can be undone."""

from datetime import datetime
from typing import Literal

from sqlmodel import Session, col, delete, select

from worldboard.errors import ConflictError, DatasetError, InputError
from worldboard.schemas import Benchmark, Terms
from worldboard.store._moments import parse_moment, write_moment
from worldboard.store._site import Site
from worldboard.store.identity import audit
from worldboard.store.tables import (
    DataImport,
    Entry,
    EpisodeResult,
    HumanScore,
    Job,
    Play,
    Ranking,
    Submission,
    Version,
    now,
)
from worldboard.store.versions import benchmarks, sealing
from worldboard.tracks import choose_conditions

Step = Literal["publish", "discard", "close", "retire"]


def check(site: Site, session: Session, version: Version, step: Step) -> None:
    """Raises ConflictError unless the version can take this step now."""
    match step:
        case "publish":
            benchmarks.check_publishable(session, version)
            # Checked when it was made, but other versions may have been published or closed since.
            try:
                sealing.check_unspent(site, session, benchmarks.manifest_of(site, version))
            except DatasetError as error:
                raise ConflictError(f"The draft {version} cannot be published. {error}") from None
        case "discard" if not version.draft:
            raise ConflictError(
                f"{version} is {version.state}, and only a draft can be discarded. A board that "
                "was public keeps its address: close or retire it."
            )
        case "close" | "retire" if version.draft:
            raise ConflictError(f"{version} is a draft. Publish it first, or discard it.")
        case "close" if version.is_over:
            raise ConflictError(f"{version} has already closed.")
        case "retire" if version.retired:
            raise ConflictError(f"{version} is already retired.")


def publish(site: Site, slug: str, number: int) -> Benchmark:
    with site.writing() as session:
        benchmarks.take_turn(session)
        version = benchmarks.lock(session, slug, number)
        check(site, session, version, "publish")
        benchmarks.open_draft(session, version)
        record(session, "publish", version)
        return benchmarks.describe(site, session, version)


def close(site: Site, slug: str, number: int) -> Benchmark:
    with site.writing() as session:
        version = benchmarks.lock(session, slug, number)
        check(site, session, version, "close")
        version.closes_at = now()
        record(session, "close", version)
        return benchmarks.describe(site, session, version)


def retire(site: Site, slug: str, number: int) -> Benchmark:
    """It closes too, if it is open."""
    with site.writing() as session:
        version = benchmarks.lock(session, slug, number)
        check(site, session, version, "retire")
        if not version.is_over:
            version.closes_at = now()
        version.retired = True
        record(session, "retire", version)
        return benchmarks.describe(site, session, version)


def discard(site: Site, slug: str, number: int) -> Benchmark:
    """Delete a draft with its submissions, and give it as it was. Their workers stop."""
    while True:
        with site.writing() as session:
            version = benchmarks.find_any(session, slug, number)
            check(site, session, version, "discard")
            # In the order in which workers lock, so that none can deadlock with this.
            locked = _work_on(session, version, lock=True)
            version = benchmarks.lock(session, slug, number)
            check(site, session, version, "discard")
            if _work_on(session, version, lock=False) == locked:
                discarded = benchmarks.describe(site, session, version)
                record(session, "discard", version)
                _delete(session, version)
                return discarded


def set_terms(site: Site, slug: str, number: int, terms: Terms) -> Benchmark:
    with site.writing() as session:
        version = benchmarks.lock(session, slug, number)
        apply_terms(site, version, terms)
        record(session, "terms", version, terms.model_dump_json(exclude_unset=True))
        return benchmarks.describe(site, session, version)


def apply_terms(site: Site, version: Version, terms: Terms) -> None:
    """The caller holds the version's lock."""
    if version.is_over:
        raise ConflictError(
            f"{version} has closed, and cannot open again. To go on, make a new version."
        )
    given = terms.model_fields_set
    if "closes_at" in given:
        version.closes_at = closing_date(terms)
    if "daily_quota" in given:
        version.daily_quota = terms.daily_quota
    if "total_quota" in given:
        version.total_quota = terms.total_quota
    if "conditions" in given:
        manifest = benchmarks.manifest_of(site, version)
        version.conditions = choose_conditions(manifest, [terms.conditions or ""])


def closing_date(terms: Terms) -> datetime | None:
    """Raises InputError."""
    closes_at = None if terms.closes_at is None else parse_moment(terms.closes_at)
    if closes_at is not None and closes_at <= now():
        raise InputError(
            f"{closes_at:%Y-%m-%d %H:%M} UTC has passed. Give a later time, or close the "
            "version now."
        )
    return closes_at


def record(session: Session, step: str, version: Version, detail: str = "") -> None:
    """In the audit log, whether a page, the API or a command took the step."""
    audit.record(session, f"version.{step}", str(version), detail)


def terms_of(site: Site, slug: str, number: int) -> Terms:
    """As they were set: a quota that is the site's own is None."""
    with site.reading() as session:
        version = benchmarks.find_any(session, slug, number)
    return Terms(
        closes_at=None if version.closes_at is None else write_moment(version.closes_at),
        daily_quota=version.daily_quota,
        total_quota=version.total_quota,
        conditions=", ".join(version.conditions or ()) or None,
    )


def _work_on(session: Session, version: Version, *, lock: bool) -> tuple[list[str], list[int]]:
    submissions = select(Submission.id).filter_by(version_id=version.id).order_by(Submission.id)
    jobs = select(Job.id).filter_by(version_id=version.id).order_by(col(Job.id))
    if lock:
        submissions, jobs = submissions.with_for_update(key_share=True), jobs.with_for_update()
    return list(session.exec(submissions)), list(session.exec(jobs))


def _delete(session: Session, version: Version) -> None:
    trials = select(Submission.id).where(Submission.version_id == version.id)
    session.exec(delete(EpisodeResult).where(col(EpisodeResult.submission_id).in_(trials)))
    for table in (Job, Entry, Ranking, Play, HumanScore, Submission):
        session.exec(delete(table).filter_by(version_id=version.id))
    # The next draft may get this number.
    made_it = delete(DataImport).filter_by(slug=version.slug, number=version.number)
    session.exec(made_it.where(col(DataImport.ended_at).is_not(None)))
    session.delete(version)
