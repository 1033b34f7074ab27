"""Images that are submitted by reference: pinned when handed in, and pulled by a worker.

Both raise ImageRefused when trying again would not help, and RegistryOutage when it might.
"""

from worldboard.store.registries._errors import ImageRefused, RegistryOutage
from worldboard.store.registries._images import pin, pull
from worldboard.store.registries._references import offered

__all__ = ["ImageRefused", "RegistryOutage", "offered", "pin", "pull"]
