"""Recovers what dead or missing workers left. Every worker does so; repeats are safe."""

import logging
import time

from worldboard.sandboxes import Backend
from worldboard.store import Site, leases, workers
from worldboard.store.tables import RESOURCES

log = logging.getLogger("worldboard.worker")


def sandbox_owner(site: Site, worker_id: str) -> str:
    return f"{site.id}/{worker_id}"


def requeue(site: Site) -> None:
    for job_id in leases.release_expired(site):
        log.warning("Job %d lost its worker, and is free again.", job_id)


def clear_away(site: Site, backend: Backend, own_id: str) -> None:
    """Remove what this site's dead processes left. Other sites may share the host."""

    def abandoned(owner: str) -> bool:
        site_id, _, worker_id = owner.partition("/")
        return site_id == site.id and worker_id != own_id and not workers.is_known(site, worker_id)

    workers.forget_dead(site)
    if removed := backend.sweep(abandoned):
        log.info("Removed %d sandboxes of dead workers.", removed)


def collect_images(backend: Backend) -> None:
    if removed := backend.collect():
        log.info("Removed what has long been unused: %s", ", ".join(removed))


class ResourceWatch:
    """Ends the jobs whose resource this worker has seen nobody offer, for all of the stated time.

    So neither an outage of the whole site nor a worker's restart ends any.
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        self._missing_since: dict[str, float] = {}

    def look(self) -> None:
        # A look that fails starts the count again.
        before, self._missing_since = self._missing_since, {}
        with self._site.reading() as session:
            offers = workers.count_by_resource(self._site, session)
        now = time.monotonic()
        missing = (resource for resource in RESOURCES if offers and not offers[resource])
        self._missing_since = {resource: before.get(resource, now) for resource in missing}
        for resource, since in self._missing_since.items():
            if now - since >= self._site.settings.resource_wait_seconds:
                for job_id in leases.end_unoffered(self._site, resource):
                    log.warning("Job %d is given up: no worker offers a %s.", job_id, resource)
