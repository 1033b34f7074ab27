"""Recovers what dead or missing workers left. Every worker does so; repeats are safe."""

import logging
import time

from worldboard.sandboxes import Backend
from worldboard.store import Site
from worldboard.store.scheduling import leases, workers
from worldboard.store.tables import RESOURCES

log = logging.getLogger("worldboard.worker")

_OUTAGE_LEASES = 0.7
"""A lease that is renewed on time outlasts any shorter silence."""


def sandbox_owner(site: Site, worker_id: str) -> str:
    return f"{site.id}/{worker_id}"


class LeaseWatch:
    """Frees the jobs whose leases have run out. Its looks also tell when nobody could renew one."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._answered_at = time.monotonic()
        self._excused_until = 0.0

    def look(self) -> None:
        for job_id in leases.release_expired(self._site, self._was_away):
            log.warning("Job %d lost its worker, and is free again.", job_id)
        self._note_answer()

    def _was_away(self) -> bool:
        self._note_answer()
        return self._answered_at < self._excused_until

    def _note_answer(self) -> None:
        lease_seconds, now = self._site.settings.lease_seconds, time.monotonic()
        if now - self._answered_at > _OUTAGE_LEASES * lease_seconds:
            self._excused_until = now + lease_seconds
        self._answered_at = now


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
