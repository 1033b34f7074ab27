"""The log of a role."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_subject: ContextVar[Mapping[str, object]] = ContextVar("subject")


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Every line that this thread logs meanwhile carries these fields."""
    token = _subject.set({**_subject.get({}), **fields})
    try:
        yield
    finally:
        _subject.reset(token)
