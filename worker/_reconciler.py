"""Makes Redis and the sandboxes agree with SQL again. Every worker runs one; repeats are safe."""

import logging

from redis import RedisError

from worldboard.sandboxes import Backend
from worldboard.store import Site, collection, leases, workers

log = logging.getLogger("worldboard.worker")


def sandbox_owner(site: Site, worker_id: str) -> str:
    return f"{site.id}/{worker_id}"


def requeue(site: Site) -> None:
    """Send a message for each job that has neither a live lease nor one in the queue."""
    for job_id in leases.release_expired(site):
        log.warning("Job %d lost its worker, and is free again.", job_id)
    jobs = leases.claimable(site)
    try:
        waiting = site.queue.waiting() if jobs else set()
    except RedisError:
        # The listener reports this.
        return
    for job in jobs:
        if job.id not in waiting:
            site.queue.wake(job)


def clear_away(site: Site, backend: Backend) -> None:
    """Remove what this site's dead processes left. Other sites may share the host."""

    def abandoned(owner: str) -> bool:
        site_id, _, worker_id = owner.partition("/")
        return site_id == site.id and not workers.is_known(site, worker_id)

    workers.forget_dead(site)
    collection.collect_if_due(site)
    if removed := backend.sweep(abandoned):
        log.info("Removed %d sandboxes of dead workers.", removed)
