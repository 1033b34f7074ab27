"""The pieces that an upload of outputs was cut into. As blobs, so that any worker can play any."""

import json
from collections.abc import Callable, Iterable

from worldboard.errors import UploadError
from worldboard.store._site import Site
from worldboard.store.scheduling.leases import Lease
from worldboard.store.tables import Submission, Version
from worldboard.store.versions import handouts


def keep(site: Site, pieces: Iterable[tuple[int, bytes]]) -> str:
    """The key of the blob that lists them."""
    keys = {position: site.blobs.put(piece) for position, piece in pieces}
    return site.blobs.put(json.dumps(keys, sort_keys=True).encode())


def reader(site: Site, listing: str) -> Callable[[int], bytes]:
    keys = json.loads(site.blobs.get(listing))
    return lambda position: site.blobs.get(keys[str(position)])


def check_rerun(site: Site, lease: Lease, checkpoint: Callable[[], None]) -> None:
    """Outputs answer the inputs that they were made from, and no others. Raises UploadError."""
    assert lease.submission is not None
    if lease.submission.rerun_of is None:
        return
    with site.reading() as session:
        original = session.get(Submission, lease.submission.rerun_of)
        source = session.get_one(Version, original.version_id) if original else None
    if source is None or not handouts.covers(site, source, lease.version, checkpoint):
        raise UploadError(
            f"This upload holds a model's outputs for the inputs of {source or 'a lost draft'}, "
            f"and {lease.version} has other inputs. Its team must download them with `worldboard "
            f"download {lease.version.slug}` and submit again. A program can be run on any version."
        )
