"""A worker's hold on the job in hand, as its threads see it without asking the database."""

import time

from worldboard.store import Site
from worldboard.store.scheduling import leases
from worldboard.store.scheduling.leases import Lease, LeaseLost


class Grip:
    def __init__(self, site: Site, lease: Lease) -> None:
        self.lease = lease
        self._site = site
        self._held_until = lease.taken_at + site.settings.lease_seconds
        self._is_ended = False
        self._looked_at = time.monotonic()
        self._quiet_seconds = 0.0

    @property
    def has_run_out(self) -> bool:
        """By this machine's own count, so that a worker that is cut off or paused knows it too."""
        return time.monotonic() > self._held_until

    @property
    def is_ended(self) -> bool:
        """Once true, it stays so: sandboxes may have been halted for it."""
        if self.has_run_out:
            self.end()
        return self._is_ended

    def end(self) -> None:
        self._is_ended = True

    def should_stop(self) -> bool:
        """For the job's own thread, whose asking is its sign of life."""
        self._quiet_seconds = 0.0
        return self.is_ended

    def quiet_seconds(self) -> float:
        """Since its last sign of life. Ask every second: a longer gap was a pause of ours."""
        before, self._looked_at = self._looked_at, time.monotonic()
        self._quiet_seconds += min(self._looked_at - before, 1)
        return self._quiet_seconds

    def renew(self) -> None:
        asked_at = time.monotonic()
        try:
            leases.renew(self._site, self.lease)
        except LeaseLost:
            self.end()
        else:
            self._held_until = asked_at + self._site.settings.lease_seconds

    def verify(self) -> None:
        """A build has no pause at which it could give way, so that is decided here too."""
        is_build = self.lease.job.kind == "prepare" and not self.lease.recalled.is_set()
        if not leases.is_held(self._site, self.lease) or (
            is_build and leases.should_give_way(self._site, self.lease)
        ):
            self.end()
