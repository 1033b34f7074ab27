"""Submits a track's kits as a version's baselines."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from worldboard.sandboxes import pack_submission
from worldboard.sandboxes.starter import write_files
from worldboard.store import Site
from worldboard.store.submitting import intake
from worldboard.tracks import Kit, find_shipped

log = logging.getLogger("worldboard")


def queue_baselines(
    site: Site, slug: str, number: int, kits: Sequence[Kit] | None = None
) -> list[str]:
    """By default, those that a shipped benchmark runs unasked. Gives the names of the new ones."""
    if kits is None:
        kits = [kit for kit in find_shipped(slug)[0].kits if kit.baseline]
    queued = []
    for kit in kits:
        with tempfile.TemporaryDirectory() as folder, site.blobs.stage() as upload:
            whole = write_files(kit.files(), Path(folder) / "kit")
            with pack_submission(whole, Path(folder) / "upload").open("rb") as packed:
                shutil.copyfileobj(packed, upload)
            if intake.accept_baseline(site, slug, number, kit.name, upload, kit.conditions):
                log.info("Queued the %s baseline on %s.", kit.name, slug)
                queued.append(kit.name)
    return queued
