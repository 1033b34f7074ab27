"""Benchmark versions: making one, and finding one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from worldboard.errors import ConflictError, InputError, NotFoundError
from worldboard.limits import Limits
from worldboard.schemas import Benchmark, OfferedCondition
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.blobs import Blobs
from worldboard.store.identity.accounts import Account
from worldboard.store.submitting import quotas
from worldboard.store.tables import Installation, Version, now
from worldboard.store.versions import awaiting, wording
from worldboard.tracks import Dataset, Manifest, Track

FURTHER_DRAW = 0
"""As an edition: shipped data that an organiser drew again."""

_SLUG = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")


def check_slug(slug: str) -> None:
    if not _SLUG.fullmatch(slug):
        raise InputError(
            f"{slug!r} cannot name a benchmark, as it is part of an address. Use up to 64 "
            "lower-case letters, digits, '-', '_' and '.', as in 'autumn-bench'."
        )


@dataclass(frozen=True)
class Candidate:
    """Data whose blobs are stored, and which has yet to become a version."""

    slug: str
    track: Track
    dataset: Dataset
    manifest: Manifest
    digest: str
    title: str | None = None
    """The organiser's, in place of the data set's."""
    edition: int | None = None
    number: int | None = None
    """Given if it can be no other version, as its sealed split was drawn for this one."""
    conditions: Sequence[str] = ()
    """Those that every submission is to play."""


def freeze(site: Site, slug: str, track: Track, dataset: Dataset) -> Candidate:
    check_slug(slug)
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    for data in dataset.files.values():
        site.blobs.put(data)
    return Candidate(slug, track, dataset, manifest, site.blobs.put(manifest.to_bytes()))


def publish(
    site: Site,
    slug: str,
    track: Track,
    dataset: Dataset,
    *,
    edition: int | None = None,
    draft: bool = False,
) -> tuple[Benchmark, bool]:
    candidate = replace(freeze(site, slug, track, dataset), edition=edition)
    return publish_candidate(site, candidate, draft=draft)


def publish_candidate(site: Site, candidate: Candidate, *, draft: bool) -> tuple[Benchmark, bool]:
    """`add`, in a transaction of its own."""
    with site.writing() as session:
        version, is_new = add(session, candidate, draft=draft)
        return describe(site, session, version), is_new


def add(session: Session, candidate: Candidate, *, draft: bool) -> tuple[Version, bool]:
    """Make the next version, and say whether one was made or published.

    None is made if the newest has this digest, or another role has made this edition. A draft
    with this digest is published, unless a draft is asked for.
    """
    take_turn(session)
    slug, versions = candidate.slug, versions_of(session, candidate.slug)
    newest = lock(session, slug, versions[0].number) if versions else None
    if newest and newest.track != candidate.track.name:
        raise ConflictError(
            f"{slug} is a benchmark of the {newest.track} track, and this data is for "
            f"{candidate.track.name}. Publish it under another name."
        )
    for version in versions:
        if candidate.edition and version.edition == candidate.edition:
            return version, False
    # A draft is how a closed version's data gets a new board.
    if newest and newest.digest == candidate.digest and not (draft and newest.is_over):
        return newest, _adopt(session, newest, candidate, draft=draft)
    number = newest.number + 1 if newest else 1
    if candidate.number not in (None, number):
        raise ConflictError(
            f"The versions of {slug} changed while the sealed split was drawn. Import it again."
        )
    version = _new_version(candidate, number, draft=draft)
    session.add(version)
    return version, True


def take_turn(session: Session) -> None:
    """Publishers take turns, as a new slug has no row of its own to lock."""
    session.get_one(Installation, Installation.ONLY, with_for_update=True)


def lock(session: Session, slug: str, number: int) -> Version:
    """A draft too. Raises NotFoundError."""
    while True:
        found = find_any(session, slug, number)
        # None if it was discarded meanwhile.
        if version := session.get(Version, found.id, with_for_update=True, populate_existing=True):
            return version


def check_publishable(session: Session, version: Version) -> None:
    if not version.draft:
        raise ConflictError(f"{version} is no draft: it is {version.state} already.")
    for other in versions_of(session, version.slug):
        if other.number > version.number and not other.draft:
            raise ConflictError(
                f"{other} was published after the draft {version} was made. Discard the draft, "
                "and import its data again."
            )
    if version.closes_at is not None and version.closes_at <= now():
        raise ConflictError(
            f"The closing date of {version} has passed, so it would close at once. Move the date."
        )


def open_draft(session: Session, version: Version) -> None:
    """The caller has taken its turn, and holds the version's lock."""
    check_publishable(session, version)
    version.draft, version.published_at = False, now()


def _adopt(session: Session, same: Version, candidate: Candidate, *, draft: bool) -> bool:
    """True if this publishes it."""
    if candidate.edition is not None:
        same.edition = candidate.edition or same.edition or FURTHER_DRAW
    title = same.title if candidate.title is None else clean_name(candidate.title, "title")
    if title != same.title and not same.draft:
        raise ConflictError(
            f"{same} has this very data, and a version's title never changes. Leave out the "
            "title, or publish under another name."
        )
    same.title = title
    if candidate.conditions:
        same.conditions = list(candidate.conditions)
    if draft or not same.draft:
        return False
    open_draft(session, same)
    return True


def _new_version(candidate: Candidate, number: int, *, draft: bool) -> Version:
    manifest, dataset, rule = candidate.manifest, candidate.dataset, candidate.track.aggregation
    return Version(
        slug=candidate.slug,
        number=number,
        track=manifest.track,
        digest=candidate.digest,
        title=clean_name(candidate.title or dataset.title, "title"),
        description=dataset.description,
        hidden=manifest.ranked_split == "test",
        tasks=len(manifest.tasks(manifest.ranked_split)),
        runs=manifest.runs(manifest.ranked_split),
        sealed_tasks=len(manifest.tasks("private")),
        aggregate=rule.aggregate,
        floor=rule.floor,
        ceiling=rule.ceiling,
        limits=dataset.limits.model_dump(),
        cautions=list(candidate.track.cautions(manifest.rules)),
        conditions=list(candidate.conditions),
        edition=candidate.edition,
        draft=draft,
    )


def of_edition(site: Site, slug: str, edition: int) -> Benchmark | None:
    with site.reading() as session:
        made = (each for each in versions_of(session, slug) if each.edition == edition)
        return next((describe(site, session, version) for version in made), None)


def latest(site: Site, *, offset: int = 0, limit: int | None = None) -> list[Benchmark]:
    """The latest version of each benchmark, by slug. Drafts do not count."""
    other = aliased(Version)
    newest = select(func.max(other.number)).where(other.slug == Version.slug, ~col(other.draft))
    query = select(Version).where(Version.number == newest.scalar_subquery())
    with site.reading() as session:
        versions = session.exec(query.order_by(col(Version.slug)).offset(offset).limit(limit))
        return describe_all(site, session, versions.all())


def get(
    site: Site, slug: str, number: int | None = None, reader: Account | None = None
) -> Benchmark:
    """Raises NotFoundError."""
    with site.reading() as session:
        return describe(site, session, find_or_awaited(site, session, slug, number, reader))


def get_any(site: Site, slug: str, number: int) -> Benchmark:
    """For organisers: a draft too."""
    with site.reading() as session:
        return describe(site, session, find_any(session, slug, number))


def find(
    session: Session, slug: str, number: int | None = None, reader: Account | None = None
) -> Version:
    """The latest if no number is given. Only organisers find a draft, and only by number."""
    if number is not None and reader is not None and reader.is_organiser:
        return find_any(session, slug, number)
    return _pick(session, slug, number, [v for v in versions_of(session, slug) if not v.draft])


def find_or_awaited(
    site: Site, session: Session, slug: str, number: int | None, reader: Account | None
) -> Version:
    """`find`, whose error says so if the benchmark is on its way."""
    try:
        return find(session, slug, number, reader)
    except NotFoundError:
        if slug not in awaiting.awaited(site, session):
            raise
    raise NotFoundError(f"This site is still making {slug}. Try again in a few minutes.")


def find_any(session: Session, slug: str, number: int | None = None) -> Version:
    """For organisers: drafts too."""
    return _pick(session, slug, number, versions_of(session, slug))


def before(session: Session, version: Version) -> Version:
    """The published version that came before. Raises NotFoundError."""
    for other in versions_of(session, version.slug):
        if other.number < version.number and not other.draft:
            return other
    raise NotFoundError(f"No published version comes before {version}.")


def _pick(session: Session, slug: str, number: int | None, versions: list[Version]) -> Version:
    if not versions:
        slugs = select(Version.slug).where(~col(Version.draft)).distinct()
        known = ", ".join(session.exec(slugs.order_by(col(Version.slug)).limit(20)))
        advice = f"Use one of: {known}." if known else "This site has published none yet."
        raise NotFoundError(f"There is no benchmark {slug[:80]!r}. {advice}")
    for version in versions:
        if number in (None, version.number):
            return version
    raise NotFoundError(f"{slug} has no version {number}. Its latest is {versions[0].number}.")


def manifest_of(site: Site, version: Version) -> Manifest:
    return manifest_at(site, version.digest)


def manifest_at(site: Site, digest: str) -> Manifest:
    return _load_manifest(site.blobs, digest)


@lru_cache(maxsize=32)
def _load_manifest(blobs: Blobs, digest: str) -> Manifest:
    return Manifest.model_validate_json(blobs.get(digest))


def versions_of(session: Session, slug: str) -> list[Version]:
    """Newest first, drafts too."""
    if not _SLUG.fullmatch(slug):
        return []
    query = select(Version).where(Version.slug == slug).order_by(col(Version.number).desc())
    return list(session.exec(query))


def describe(site: Site, session: Session, version: Version) -> Benchmark:
    return describe_all(site, session, [version])[0]


def describe_all(site: Site, session: Session, versions: Sequence[Version]) -> list[Benchmark]:
    """In one query, however many they are."""
    published = select(Version.slug, func.max(Version.number)).where(
        col(Version.slug).in_({each.slug for each in versions}), ~col(Version.draft)
    )
    newest = dict(session.exec(published.group_by(col(Version.slug))).all())
    return [_describe(site, each, newest.get(each.slug, each.number)) for each in versions]


def _describe(site: Site, version: Version, latest_number: int) -> Benchmark:
    outputs, manifest = wording.outputs_of(version.track), manifest_of(site, version)
    return Benchmark(
        slug=version.slug,
        track=version.track,
        version=version.number,
        digest=version.digest,
        latest_version=latest_number,
        title=version.title,
        description=version.description,
        hidden=version.hidden,
        tasks=version.tasks,
        runs=version.runs,
        aggregate=version.aggregate,
        score_range=(version.floor, version.ceiling),
        limits=Limits.model_validate(version.limits),
        published_at=version.published_at,
        state=version.state,
        closes_at=version.closes_at,
        sealed_tasks=version.sealed_tasks,
        quota=quotas.of(site.settings, version),
        unit=wording.unit_of(version),
        outputs=outputs.noun if outputs else None,
        cautions=version.cautions or [],
        columns=wording.columns_of(manifest),
        references=wording.references_of(manifest),
        episodes=len(manifest.schedule()),
        conditions=[
            OfferedCondition(
                **each.model_dump(exclude={"inherits"}),
                episodes=len(manifest.condition_positions([each.name])),
                required=each.name in (version.conditions or ()),
            )
            for each in manifest.offered_conditions()
        ],
    )
