"""What each caller gets from each route. A new route needs a line in a module here."""

from importlib import import_module
from pkgutil import iter_modules

from tests.web.access._calls import LOG_IN, OK, USUAL_PARTS

__all__ = ["CALLS", "LOG_IN", "OK", "USUAL_PARTS"]

CALLS = [
    call
    for module in iter_modules(__path__)
    if not module.name.startswith("_")
    for call in import_module(f"{__name__}.{module.name}").CALLS
]
