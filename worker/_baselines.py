"""Submits a track's kits as a version's baselines."""

import logging
import shutil
import tempfile
from pathlib import Path

from worldboard.sandboxes import pack_submission
from worldboard.store import Site, intake
from worldboard.tracks import find_shipped

log = logging.getLogger("worldboard")


def queue_baselines(site: Site, slug: str, number: int) -> None:
    """For a version of a shipped benchmark. Those that it has are left out."""
    track, _ = find_shipped(slug)
    for kit in (each for each in track.kits if each.baseline):
        with tempfile.TemporaryDirectory() as folder, site.blobs.stage() as upload:
            with pack_submission(kit.folder, Path(folder) / "upload").open("rb") as packed:
                shutil.copyfileobj(packed, upload)
            if intake.accept_baseline(site, slug, number, kit.name, upload):
                log.info("Queued the %s baseline on %s.", kit.name, slug)
