"""Removes the blobs that no row needs."""

from worldboard.store._site import Site


def collect_if_due(site: Site) -> None:
    site.blobs.discard_abandoned()
