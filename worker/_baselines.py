"""Submits a track's kits as a version's baselines."""

import logging
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from worldboard.sandboxes import pack_submission
from worldboard.sandboxes.starter import write_files
from worldboard.store import Site
from worldboard.store.submitting import intake
from worldboard.store.versions import benchmarks
from worldboard.tracks import Kit, get_track

log = logging.getLogger("worldboard")


def queue_baselines(
    site: Site, slug: str, number: int, kits: Sequence[Kit] | None = None
) -> list[str]:
    """By default, the track's baselines. Gives the names of the new ones."""
    if kits is None:
        kits = get_track(benchmarks.get_any(site, slug, number).track).baselines
    queued = []
    for kit in kits:
        with packed_kit(kit) as packed, packed.open("rb") as file, site.blobs.stage() as upload:
            shutil.copyfileobj(file, upload)
            if intake.accept_baseline(site, slug, number, kit.name, upload, kit.conditions):
                log.info("Queued the %s baseline on %s.", kit.name, slug)
                queued.append(kit.name)
    return queued


@contextmanager
def packed_kit(kit: Kit) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="worldboard-") as folder:
        whole = write_files(kit.files(), Path(folder) / "kit")
        yield pack_submission(whole, Path(folder) / "upload")
