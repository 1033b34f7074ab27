"""Keeps hidden and sealed data fresh: the secrets that it is drawn from, and checks on reuse."""

import hmac
import json
from collections.abc import Iterable, Sequence

from sqlmodel import Session, col, select

from worldboard.errors import DatasetError
from worldboard.store._site import Site
from worldboard.store.tables import Version
from worldboard.store.versions import benchmarks, secrecy
from worldboard.tracks import Manifest, Split


def sealed_secret(site: Site, slug: str, number: int) -> bytes:
    """One version's own, so that what retiring it shows tells nothing of any other."""
    return _derive(site, "private", slug, number)


def hidden_secret(site: Site, slug: str) -> bytes:
    """The same from version to version, until retiring one makes its draw public."""
    with site.reading() as session:
        for version in benchmarks.versions_of(session, slug):
            hidden = benchmarks.manifest_of(site, version).positions("test")
            if _released(site, session, version).intersection(hidden):
                return _derive(site, "test", slug, version.number)
    return site.secret


def check_unspent(site: Site, session: Session, manifest: Manifest) -> None:
    """Refuse data whose secrecy another version has spent, or that would spend another's."""
    for other in _published(session, manifest.track):
        theirs = benchmarks.manifest_of(site, other)
        sealed = [] if other.is_over else theirs.positions("private")
        scored = set(range(len(theirs.episodes))).difference(sealed)
        released = _released(site, session, other)
        if count := _repeats(manifest, ["private"], theirs, scored):
            raise DatasetError(
                f"{count} of the sealed episodes are already scored or public in {other}. "
                "Seal data that no board has used."
            )
        if count := _repeats(manifest, ["test"], theirs, released):
            raise DatasetError(
                f"{count} of the hidden episodes became public when {other} was retired. "
                "Leave them out, or import the data as public."
            )
        if count := _repeats(manifest, ["dev", "test"], theirs, sealed):
            raise DatasetError(
                f"{count} of the episodes are sealed in {other}, and scoring them here would "
                "give them away. Leave them out, or close that version first."
            )


def sharing_sealed(site: Site, session: Session, version: Version) -> list[Version]:
    """The other versions that still keep some of this one's sealed episodes sealed."""
    own = benchmarks.manifest_of(site, version)
    others = select(Version).where(Version.track == version.track, Version.id != version.id)
    return [
        other
        for other in session.exec(others.order_by(col(Version.id)))
        if not other.is_over
        and _repeats(
            benchmarks.manifest_of(site, other), ["private"], own, own.positions("private")
        )
    ]


def _repeats(
    manifest: Manifest, splits: Sequence[Split], other: Manifest, positions: Iterable[int]
) -> int:
    """How many episodes of these splits have no file but those of the other's episodes."""
    known = {other.files[name] for position in positions for name in other.episodes[position].files}
    return sum(
        known.issuperset(manifest.files[name] for name in episode.files)
        for episode in manifest.episodes
        if episode.split in splits and episode.files
    )


def _published(session: Session, track: str) -> Sequence[Version]:
    return session.exec(select(Version).where(Version.track == track, ~col(Version.draft))).all()


def _released(site: Site, session: Session, version: Version) -> set[int]:
    return secrecy.released_positions(site, session, version) if version.retired else set()


def _derive(site: Site, *labels: object) -> bytes:
    # A JSON object, so that no `draw_seed` of the site's secret, which takes lists, is part of it.
    return hmac.digest(site.secret, json.dumps({"secret for": labels}).encode(), "sha256")
