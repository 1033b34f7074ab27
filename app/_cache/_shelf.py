"""A mapping that holds at most so many bytes."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

_Item = TypeVar("_Item")

_OVERHEAD_BYTES = 2048


class Shelf(Generic[_Item]):
    """Threads may share one. What was put longest ago goes first, so put again what is in use."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._used = capacity, 0
        self._items: OrderedDict[Hashable, tuple[_Item, int]] = OrderedDict()
        self._turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> _Item | None:
        found = self._items.get(key)
        return found[0] if found else None

    def put(self, key: Hashable, item: _Item, size: int) -> None:
        size += len(repr(key)) + _OVERHEAD_BYTES
        if size > self._capacity:
            self.discard(key)
            return
        with self._lock:
            self._used += size - self._items.get(key, (item, 0))[1]
            self._items[key] = item, size
            self._items.move_to_end(key)
            while self._used > self._capacity:
                self._used -= self._items.popitem(last=False)[1][1]

    def discard(self, key: Hashable) -> None:
        with self._lock:
            self._used -= self._items.pop(key, (None, 0))[1]

    @contextmanager
    def turn(self, key: Hashable) -> Iterator[None]:
        """One thread at a time for a key."""
        with self._lock:
            lock = self._turns.setdefault(key, threading.Lock())
        with lock:
            yield
