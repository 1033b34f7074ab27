"""What a researcher downloads to make outputs from. Only `dev` ever comes with its answers."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from worldboard import handout
from worldboard.store._site import Site
from worldboard.store.identity.accounts import Account
from worldboard.store.tables import Version
from worldboard.store.versions import benchmarks


@dataclass(frozen=True)
class Download:
    name: str
    tag: str
    """Changes when the content does."""
    zipped: Iterator[bytes]
    """Made as it is read."""


def download(
    site: Site, slug: str, number: int | None, reader: Account | None, *, dev: bool
) -> Download:
    """Raises NotFoundError."""
    with site.reading() as session:
        version = benchmarks.find_or_awaited(site, session, slug, number, reader)
    kind = "dev" if dev else "inputs"
    return Download(
        f"{version.slug}-v{version.number}-{kind}.zip",
        f"{version.digest}-{kind}",
        handout.zipped(_files(site, version, dev=dev)),
    )


def has_dev_split(site: Site, slug: str, number: int) -> bool:
    with site.reading() as session:
        version = benchmarks.find_any(session, slug, number)
    return bool(benchmarks.manifest_of(site, version).positions("dev"))


def covers(site: Site, old: Version, new: Version, checkpoint: Callable[[], None]) -> bool:
    """Whether the old version handed out every input that the new one does."""

    def inputs(version: Version) -> Iterator[tuple[str, bytes]]:
        for name, data in _files(site, version, dev=False):
            checkpoint()
            if "/" in name:
                yield name, hashlib.sha256(data).digest()

    return set(inputs(old)).issuperset(inputs(new))


def _files(site: Site, version: Version, *, dev: bool) -> handout.Files:
    manifest = benchmarks.manifest_of(site, version)

    def read_file(name: str) -> bytes:
        return site.blobs.get(manifest.files[name])

    if dev:
        return handout.dev_split(version.title, manifest, read_file)
    return handout.inputs(manifest, read_file)
