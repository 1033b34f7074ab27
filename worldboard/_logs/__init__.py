"""The log of a role."""

from worldboard._logs._lines import set_level, start
from worldboard._logs._masking import masked
from worldboard._logs._subject import about

__all__ = ["about", "masked", "set_level", "start"]
