"""The blueprint that these routes share, and the two kinds of caller that they take."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from apiflask import APIBlueprint

from worldboard.app._api._openapi import NEEDS_TOKEN, json_body, problems
from worldboard.app._callers import administrator, bearer
from worldboard.schemas import Order

api = APIBlueprint("accounts_api", __name__, tag="Accounts")

_View = Callable[..., Any]


def for_members(
    causes: dict[int, str], body: type[Order] | None = None
) -> Callable[[_View], _View]:
    return _guard(bearer, {403: "The token may only read."} | causes, body)


def for_admins(causes: dict[int, str], body: type[Order] | None = None) -> Callable[[_View], _View]:
    return _guard(
        administrator, {403: "The token is no admin's, or lacks the scope."} | causes, body
    )


def _guard(
    check: Callable[[], object], causes: dict[int, str], body: type[Order] | None
) -> Callable[[_View], _View]:
    """Documents a view, and checks the token before its input is read."""

    def decorate(view: _View) -> _View:
        @wraps(view)
        def guarded(**arguments: Any) -> Any:
            check()
            return view(**arguments)

        documented: _View = api.doc(
            security=NEEDS_TOKEN,
            responses=problems(causes | ({422: "A field is missing or wrong."} if body else {})),
            extensions={"requestBody": json_body(body)} if body else None,
        )(guarded)
        return documented

    return decorate
