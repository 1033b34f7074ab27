"""The plural of a track's own word, such as its `unit`."""

import re


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
