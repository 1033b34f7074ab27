"""Learns an AlienLogic world by experiment, and solves its tasks.

`catalogue.txt` is a copy of the world's public list of what can be wrong.
"""

from .scientist import Scientist

__all__ = ["Scientist"]
