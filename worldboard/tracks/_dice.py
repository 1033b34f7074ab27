"""Draws that no machine or release changes, and that tell nothing of their secret."""

import hmac
import itertools
import json
from collections.abc import Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


class Dice:
    """Keyed by the whole secret: a short seed could be found from its draws by trying all.

    A draw takes `width` bytes of a digest, so a version's data depends on that too.
    """

    def __init__(self, secret: bytes, *labels: object, width: int = 8) -> None:
        self._key = hmac.digest(secret, json.dumps(labels).encode(), "sha256")
        self._width = width
        self._throws = itertools.count()

    def between(self, least: int, most: int) -> int:
        """Both are included."""
        digest = hmac.digest(self._key, b"%d" % next(self._throws), "sha256")
        return least + int.from_bytes(digest[: self._width], "big") % (most - least + 1)

    def sign(self) -> int:
        return self.pick((-1, 1))

    def pick(self, items: Sequence[_Item]) -> _Item:
        return items[self.between(0, len(items) - 1)]

    def shuffled(self, items: Sequence[_Item]) -> list[_Item]:
        left = list(items)
        return [left.pop(self.between(0, len(left) - 1)) for _ in items]
