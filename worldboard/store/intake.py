"""Takes uploads in: from people, and the site's own baselines."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlmodel import Session, col, select

from worldboard.errors import ConflictError, InputError, TooLargeError
from worldboard.store import benchmarks, quotas, teams
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.accounts import Account
from worldboard.store.blobs import StagedBlob
from worldboard.store.tables import Installation, Job, Submission, Team, User, Version
from worldboard.tracks import choose_conditions, get_track

ALIVE = ("queued", "running", "succeeded")
"""A submission in any other state has no result, and will get none."""


@dataclass(frozen=True)
class Accepted:
    id: str
    duplicate: bool
    """The team had sent this very file to this version, and `id` is that submission's."""


def accept(
    site: Site,
    account: Account,
    slug: str,
    name: str,
    upload: StagedBlob,
    team: str | None = None,
    *,
    number: int | None = None,
    private: bool = False,
    conditions: Iterable[str] = (),
) -> Accepted:
    """Queue an upload for a version, or the latest. Raises InputError.

    A duplicate is left as it is. `submissions.hand_in` also gives it the conditions.
    """
    name = clean_name(name, "submission's name")
    _check_size(site, upload)
    with site.reading() as session:
        version = benchmarks.find(session, slug, number, account)
        asked = choose_conditions(benchmarks.manifest_of(site, version), conditions)
        owner = teams.chosen_by(session, account.id, team)
        if earlier := _admit(site, session, version, owner, account, upload):
            return earlier
    check_scorer(site, version)
    site.blobs.keep(upload)
    with site.writing() as session:
        # Asked again under a lock, so that uploads at the same moment cannot all pass.
        session.get_one(User, account.id, with_for_update={"key_share": True})
        session.get_one(Team, owner.id, with_for_update={"key_share": True})
        version = session.get_one(Version, version.id, with_for_update={"read": True})
        if earlier := _admit(site, session, version, owner, account, upload):
            return earlier
        submission = _new(version, owner, account.id, name, upload)
        submission.private = private
        # An organiser's trials on a draft cost nothing.
        submission.charged = not version.draft
        return Accepted(enqueue(site, session, version, submission, asked), duplicate=False)


def accept_baseline(
    site: Site,
    slug: str,
    number: int,
    name: str,
    upload: StagedBlob,
    conditions: Iterable[str] = (),
) -> bool:
    """Queue one of the site's own agents, unless the version has it. True if it was queued."""
    site.blobs.keep(upload)
    with site.writing() as session:
        session.get_one(Installation, Installation.ONLY, with_for_update=True)
        version, team = benchmarks.find_any(session, slug, number), teams.baselines(session)
        earlier = select(Submission.id).where(
            Submission.version_id == version.id,
            Submission.team_id == team.id,
            Submission.name == name,
            Submission.status != "failed",
        )
        if version.is_over or session.exec(earlier).first():
            return False
        enqueue(site, session, version, _new(version, team, None, name, upload), conditions)
    return True


def enqueue(
    site: Site,
    session: Session,
    version: Version,
    submission: Submission,
    conditions: Iterable[str] = (),
) -> str:
    """Add a new submission with its first job, and give its id.

    It plays the version's own conditions, and those of `conditions` that the version has.
    """
    manifest, wanted = (
        benchmarks.manifest_of(site, version),
        {*conditions, *(version.conditions or ())},
    )
    asked = [each.name for each in manifest.offered_conditions() if each.name in wanted]
    submission.conditions = dict.fromkeys(asked, "pending")
    submission.episodes_total = len(manifest.schedule()) + len(manifest.condition_positions(asked))
    session.add(submission)
    session.flush()
    site.add_job(session, Job(kind="prepare", version_id=version.id, submission_id=submission.id))
    return submission.id


def check_open(version: Version) -> None:
    if version.is_over and version.closes_at is not None:
        raise ConflictError(
            f"{version} closed on {version.closes_at:%Y-%m-%d at %H:%M} "
            "UTC, and its board takes no more entries. Choose a version that is open."
        )


def check_scorer(site: Site, version: Version) -> None:
    manifest = benchmarks.manifest_of(site, version)
    if manifest.scorer_version != get_track(manifest.track).scorer_version:
        raise ConflictError(
            f"{version} was published for a scorer that this site no "
            "longer runs. Ask the organiser to import the data again, as a new version."
        )


def _admit(
    site: Site, session: Session, version: Version, team: Team, account: Account, upload: StagedBlob
) -> Accepted | None:
    """The earlier submission of the same file, or None if there is room for a new one."""
    check_open(version)
    same = select(Submission.id).where(
        Submission.version_id == version.id,
        Submission.team_id == team.id,
        Submission.blob == upload.digest,
        col(Submission.status).in_(ALIVE),
    )
    if earlier := session.exec(same).first():
        return Accepted(earlier, duplicate=True)
    if not version.draft:
        quotas.check(site.settings, session, version, team, account)
    return None


def _new(
    version: Version, team: Team, user_id: int | None, name: str, upload: StagedBlob
) -> Submission:
    return Submission(
        version_id=version.id,
        team_id=team.id,
        user_id=user_id,
        name=name,
        blob=upload.digest,
        size=upload.size,
    )


def _check_size(site: Site, upload: StagedBlob) -> None:
    if upload.size == 0:
        raise InputError(
            "The file is empty. Upload an image archive, an archive with a Dockerfile, agent.py, "
            "or a model's outputs where the benchmark takes them."
        )
    if upload.size > site.settings.max_upload_bytes:
        raise TooLargeError.past(site.settings.max_upload_mib)
