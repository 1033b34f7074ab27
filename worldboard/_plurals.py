"""Nouns in the plural, for messages. They must be regular, as a track's `unit` is."""

import re


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def counted(count: int, noun: str) -> str:
    """As in "1 rollout" and "1,200 rollouts"."""
    return f"{count:,} {noun if count == 1 else plural(noun)}"
