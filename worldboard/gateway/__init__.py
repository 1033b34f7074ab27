"""An agent's only way out of its sandbox: to the language models that the organiser lists."""

from worldboard.gateway._config import Config, Model, Upstream, read_config
from worldboard.gateway._faults import Outage
from worldboard.gateway._gateway import Gateway
from worldboard.gateway._keys import Key, Keys, Payer, clean_key
from worldboard.gateway._ledger import Balance, MemoryLedger, Source, Tab
from worldboard.gateway._line import Line
from worldboard.gateway._metering import Spend

__all__ = [
    "Balance",
    "Config",
    "Gateway",
    "Key",
    "Keys",
    "Line",
    "MemoryLedger",
    "Model",
    "Outage",
    "Payer",
    "Source",
    "Spend",
    "Tab",
    "Upstream",
    "clean_key",
    "read_config",
]
