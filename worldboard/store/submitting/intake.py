"""Makes a submission's row and its first job, if its version and its team's quota allow it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field

from sqlmodel import Session, select

from worldboard.errors import ConflictError, InputError, NotFoundError, TooLargeError
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.blobs import StagedBlob
from worldboard.store.identity import teams
from worldboard.store.identity.accounts import Account
from worldboard.store.scheduling import batches
from worldboard.store.submitting import quotas, sources, uploads
from worldboard.store.submitting.idempotency import KeyedRequest
from worldboard.store.submitting.sources import Source
from worldboard.store.tables import (
    Submission,
    Team,
    User,
    Version,
)
from worldboard.store.versions import benchmarks
from worldboard.tracks import choose_conditions, get_track


@dataclass(frozen=True)
class Accepted:
    id: str
    duplicate: bool
    """The team had sent this very file to this version, and `id` is that submission's."""
    added_conditions: list[str] = field(default_factory=list)
    """Those that a duplicate gains from `handing_in.hand_in`. It is not ranked again."""


def accept(
    site: Site,
    account: Account,
    slug: str,
    name: str,
    upload: StagedBlob | Source,
    team: str | None = None,
    *,
    number: int | None = None,
    private: bool = False,
    conditions: Iterable[str] = (),
    keyed: KeyedRequest | None = None,
) -> Accepted:
    """Queue an upload for a version, or the latest. Raises InputError."""
    name = clean_name(name, "submission's name")
    source = upload if isinstance(upload, Source) else Source(upload.size, upload.digest)
    if source.image is None:
        check_size(site, source.size)
    with site.reading() as session:
        version, owner, asked = destination(site, session, account, slug, number, team, conditions)
        earlier = find_duplicate_or_room(site, session, version, owner, account, source)
    if earlier is None:
        check_scorer(site, version)
        _keep(site, upload)
    with site.writing() as session:
        # Asked again under a lock, so that uploads at the same moment cannot all pass.
        session.get_one(User, account.id, with_for_update={"key_share": True})
        if keyed and (before := keyed.answer(session)):
            return Accepted(before.submission_id, before.duplicate)
        session.get_one(Team, owner.id, with_for_update={"key_share": True})
        version = _lock_same(session, version)
        earlier = earlier or find_duplicate_or_room(site, session, version, owner, account, source)
        if earlier:
            accepted = Accepted(earlier, duplicate=True)
        else:
            submission = _new(version, owner, account.id, name, source)
            submission.private = private
            # An organiser's trials on a draft cost nothing.
            submission.charged = not version.draft
            accepted = Accepted(enqueue(site, session, version, submission, asked), duplicate=False)
        if source.upload_id is not None:
            uploads.mark_handed_in(site, session, account.id, source)
        if keyed:
            keyed.record(session, accepted.id, duplicate=accepted.duplicate)
        return accepted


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
        benchmarks.take_turn(session)
        version, team = benchmarks.find_any(session, slug, number), teams.baselines(session)
        earlier = select(Submission.id).where(
            Submission.version_id == version.id,
            Submission.team_id == team.id,
            Submission.name == name,
            Submission.status != "failed",
        )
        if version.is_over or session.exec(earlier).first():
            return False
        submission = _new(version, team, None, name, Source(upload.size, upload.digest))
        enqueue(site, session, version, submission, conditions)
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
    site.add_job(session, batches.job_of(submission, "prepare"))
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


def check_size(site: Site, size: int) -> None:
    if size == 0:
        raise InputError(
            "The file is empty. Upload an image archive, an archive with a Dockerfile, agent.py, "
            "or a model's outputs where the benchmark takes them."
        )
    if size > site.settings.max_upload_bytes:
        raise TooLargeError.past(site.settings.max_upload_mib)


def destination(
    site: Site,
    session: Session,
    account: Account,
    slug: str,
    number: int | None,
    team: str | None,
    conditions: Iterable[str],
) -> tuple[Version, Team, Sequence[str]]:
    """The version, the team and the conditions that a request names. Raises InputError."""
    version = benchmarks.find_or_awaited(site, session, slug, number, account)
    asked = choose_conditions(benchmarks.manifest_of(site, version), conditions)
    return version, teams.chosen_by(session, account.id, team), asked


def find_duplicate_or_room(
    site: Site, session: Session, version: Version, team: Team, account: Account, source: Source
) -> str | None:
    """The earlier submission of this file, or None if a new one fits. Raises InputError."""
    check_open(version)
    for earlier, theirs in sources.alike(session, version.id, team.id, source).items():
        if source.is_same(theirs):
            return earlier
    if not version.draft:
        quotas.check(site.settings, session, version, team, account)
    return None


def _lock_same(session: Session, version: Version) -> Version:
    held = session.get(Version, version.id, with_for_update={"read": True})
    # SQLite gives a discarded draft's id to the next.
    if held is None or (held.slug, held.digest) != (version.slug, version.digest):
        raise NotFoundError(f"The draft {version} was discarded meanwhile. Choose another version.")
    return held


def _keep(site: Site, upload: StagedBlob | Source) -> None:
    if not isinstance(upload, Source):
        site.blobs.keep(upload)
    elif not upload.arrived:
        # The blob that stands for an awaited one is real, as every key in a row must be.
        site.blobs.put(b"")


def _new(
    version: Version, team: Team, user_id: int | None, name: str, source: Source
) -> Submission:
    return Submission(
        version_id=version.id, team_id=team.id, user_id=user_id, name=name, **asdict(source)
    )
