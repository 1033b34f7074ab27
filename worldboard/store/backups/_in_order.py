"""Overlaps the round trips of many small blobs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_AT_ONCE = 8


def in_order(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Like `Executor.map`, but it takes only a few items ahead."""
    pending: deque[Future[_Result]] = deque()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= _AT_ONCE:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
