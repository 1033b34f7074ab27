"""Keeps what one rendering can lend to the next, as when only the reader's name differs."""

import pickle
import time
from collections.abc import Callable
from typing import TypeVar, cast

from flask import current_app, request

from worldboard.app._cache._shelf import Shelf
from worldboard.app._cache._views import KEPT_SECONDS, read_stamp

EXTENSION = "worldboard.parts"

_Part = TypeVar("_Part")


def shared(slug: str, query: object, version: int, make: Callable[[], _Part]) -> _Part:
    """`make()`, which reads only boards. Call it once the reader is known to see this view."""
    shelf: Shelf[tuple[int, float, object]] = current_app.extensions[EXTENSION]
    key = request.script_root, request.endpoint, slug, version, repr(query)
    started, stamp = time.time(), read_stamp(slug, query).fingerprint
    with shelf.turn(key):
        kept = shelf.get(key)
        if kept and kept[0] == stamp and started < kept[1]:
            return cast(_Part, kept[2])
        part = make()
        if read_stamp(slug, query).fingerprint == stamp:
            # Objects take several times the room of their pickle.
            size = 4 * len(pickle.dumps(part))
            shelf.put(key, (stamp, started + KEPT_SECONDS, part), size)
        return part
