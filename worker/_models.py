"""The gateway for a batch: its team's keys, and its submission's ledger."""

from functools import partial

from worldboard.gateway import Gateway, Line
from worldboard.store import Site
from worldboard.store.models import model_keys
from worldboard.store.models.model_spending import EpisodeTab
from worldboard.store.scheduling import workers
from worldboard.store.scheduling.leases import Lease


class BatchGateway:
    def __init__(self, site: Site, lease: Lease) -> None:
        """Raises PlatformError."""
        assert lease.submission is not None
        self._site = site
        self._lease = lease
        self._keys = partial(model_keys.key_for, site, lease.submission.team_id)
        self._config = model_keys.config_of(site)
        self.offers_models = bool(self._config.upstreams)
        self.position = 0
        """Of the episode that is about to be played."""

    def open(self, hidden: bool) -> Line:
        tab = partial(EpisodeTab, self._site, self._lease, self.position)
        return Gateway(self._config, self._keys, tab, max(1, workers.live(self._site))).open(hidden)
