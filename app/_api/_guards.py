"""Routes that only some callers may use."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from apiflask import APIBlueprint

from worldboard.app._api._openapi import NEEDS_TOKEN, problems

_View = Callable[..., Any]
Guard = Callable[[_View], _View]


def guard(
    api: APIBlueprint,
    check: Callable[[], object],
    causes: dict[int, str],
    body: dict[str, Any] | None,
) -> Guard:
    """Documents a view, and checks the token before its input is read."""

    def decorate(view: _View) -> _View:
        @wraps(view)
        def guarded(**arguments: Any) -> Any:
            check()
            return view(**arguments)

        documented: _View = api.doc(
            security=NEEDS_TOKEN,
            responses=problems(causes),
            extensions={"requestBody": body} if body else None,
        )(guarded)
        return documented

    return decorate
