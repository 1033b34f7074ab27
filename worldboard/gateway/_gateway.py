"""The gateway, as one submission has it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from worldboard.gateway._config import Config
from worldboard.gateway._keys import Keys, key_from_environment
from worldboard.gateway._ledger import MemoryLedger, Tab
from worldboard.gateway._line import Line


@dataclass(frozen=True)
class Gateway:
    config: Config
    keys: Keys = key_from_environment
    open_tab: Callable[[], Tab] = field(default_factory=lambda: MemoryLedger().tab)
    """For the episode that is about to be played."""
    sharers: int = 1
    """The processes among which an upstream's rate limits are divided."""

    def open(self, hidden: bool) -> Line:
        """For one attempt at one episode. Close it."""
        return Line(self.config, self.keys, self.open_tab(), self.sharers, hidden)
