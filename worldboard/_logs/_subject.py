"""What a thread's lines are about."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar

_subject: ContextVar[Mapping[str, object]] = ContextVar("subject")


def about(**fields: object) -> AbstractContextManager[None]:
    """Every line that this thread logs meanwhile carries these fields."""
    return _About(fields)


def present_fields() -> dict[str, object]:
    return {name: value for name, value in _subject.get({}).items() if value is not None}


class _About:
    """Not `contextmanager`, which is several times slower: every request passes through here."""

    def __init__(self, fields: Mapping[str, object]) -> None:
        self._fields = fields

    def __enter__(self) -> None:
        self._token = _subject.set({**_subject.get({}), **self._fields})

    def __exit__(self, *_: object) -> None:
        _subject.reset(self._token)
