"""Which of a version's episodes a reader may see, with their data, logs and evidence.

| Split     | Organisers  | Everyone       |
|-----------|-------------|----------------|
| `dev`     | always      | always         |
| `test`    | always      | once retired   |
| `private` | once closed | once retired   |
"""

from collections.abc import Hashable, Iterable

from sqlmodel import Session, col, select

from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.tables import Version
from worldboard.store.versions import benchmarks
from worldboard.tracks import Episode, Manifest


def shown_positions(
    site: Site, session: Session, version: Version, reader: Account | None
) -> set[int]:
    manifest = benchmarks.manifest_of(site, version)
    organises = reader is not None and reader.is_organiser
    splits = {"dev": True, "test": organises, "private": organises and version.is_over}
    shown = {at for at, episode in enumerate(manifest.episodes) if splits[episode.split]}
    if not organises and version.state == "retired":
        shown.update(released_positions(site, session, version))
    return shown


def released_positions(site: Site, session: Session, version: Version) -> set[int]:
    """The hidden episodes that retiring shows: not those that a version still in use shares."""
    in_use = select(Version).where(
        Version.track == version.track, Version.id != version.id, ~col(Version.retired)
    )
    guarded: set[Hashable] = set()
    for other in session.exec(in_use):
        theirs = benchmarks.manifest_of(site, other)
        guarded.update(_marks(theirs, (each for each in theirs.episodes if each.split != "dev")))
    manifest = benchmarks.manifest_of(site, version)
    released = {
        position
        for position, episode in enumerate(manifest.episodes)
        if episode.split != "dev" and guarded.isdisjoint(_marks(manifest, [episode]))
    }
    # An episode that inherits shows something of the ranked ones.
    is_whole = released.issuperset(manifest.positions("test"))
    return {position for position in released if is_whole or not manifest.inherits(position)}


def _marks(manifest: Manifest, episodes: Iterable[Episode]) -> Iterable[Hashable]:
    """Episodes are kin if they share a file, or were drawn alike from the site's secret."""
    for episode in episodes:
        yield episode.task, episode.run, episode.agent_seed
        yield from (manifest.files[name] for name in episode.files)
