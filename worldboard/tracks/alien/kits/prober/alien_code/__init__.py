"""Learns an AlienCode world by experiment, and solves its tasks.

`public/` is a copy of the world's public data: what can be wrong, and what tasks are made of.
"""

from .scientist import Scientist

__all__ = ["Scientist"]
