"""A key to an upstream, and how it is kept out of what comes back."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from worldboard.errors import InputError, SubmissionError
from worldboard.gateway._config import Upstream

Payer = Literal["team", "organiser"]

_SHORTEST, _LONGEST = 8, 4096
MASK = "[key]"


@dataclass(frozen=True)
class Key:
    text: str = field(repr=False)
    payer: Payer
    remedy: str
    """One sentence on how to replace it."""

    def scrub(self, data: bytes) -> bytes:
        for spelling in (self.text, self.text.replace("/", "\\/")):
            data = data.replace(spelling.encode(), MASK.encode())
        return data

    def scrub_message(self, message: str, asked: str) -> str:
        """Errors also quote a key in part, or with stars for its middle.

        They quote what was `asked` too. Masking that would confirm a guess at part of the key.
        """
        parts = {self.text[i : i + _SHORTEST] for i in range(len(self.text) - _SHORTEST + 1)}
        parts = {part for part in parts if part not in asked}

        def masked(word: re.Match[str]) -> str:
            text = word[0]
            shares = any(text[i : i + _SHORTEST] in parts for i in range(len(text)))
            return MASK if shares or "***" in text else text

        return re.sub(r"[^\s\"'`]+", masked, message)


Keys = Callable[[str, Upstream], Key]
"""Finds the key for an upstream's name. Raises SubmissionError or PlatformError."""


def clean_key(pasted: str) -> str:
    """Raises InputError, which never quotes it."""
    text = pasted.strip("\ufeff\u200b\u00a0 \t\r\n").strip("\"'").removeprefix("Bearer ")
    if not _SHORTEST <= len(text) <= _LONGEST or not re.fullmatch(r"[!#-\[\]-~]+", text):
        raise InputError(
            f"That is no key: a key is one word of {_SHORTEST} to {_LONGEST} plain characters. "
            "Copy it again from the provider."
        )
    return text


def key_from_environment(name: str, upstream: Upstream) -> Key:
    """For a run on the user's own machine, which stores none."""
    variable = upstream.key_variable or f"WORLDBOARD_KEY_{name.upper().replace('-', '_')}"
    remedy = f"Put a working one in the variable {variable}."
    try:
        return Key(clean_key(os.environ.get(variable, "")), "team", remedy)
    except InputError:
        raise SubmissionError(f"The upstream {name} needs a key. {remedy}") from None
