"""Draws that are the same on every machine, and tell nothing of their secret or of each other."""

import hmac
import itertools
import json
from collections.abc import Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


class Dice:
    def __init__(self, secret: bytes, *labels: object) -> None:
        self._key = hmac.digest(secret, json.dumps(labels).encode(), "sha256")
        self._rolls = itertools.count()

    def between(self, low: int, high: int) -> int:
        """Both are included."""
        digest = hmac.digest(self._key, b"%d" % next(self._rolls), "sha256")
        return low + int.from_bytes(digest, "big") % (high - low + 1)

    def pick(self, items: Sequence[_Item]) -> _Item:
        return items[self.between(0, len(items) - 1)]
