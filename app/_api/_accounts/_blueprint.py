"""The blueprint that these routes share, and the two kinds of caller that they take."""

from collections.abc import Callable

from apiflask import APIBlueprint

from worldboard.app._api._guards import Guard, guard
from worldboard.app._api._openapi import json_body
from worldboard.app._callers import administrator, bearer
from worldboard.schemas import Order

api = APIBlueprint("accounts_api", __name__, tag="Accounts")


def for_members(causes: dict[int, str], body: type[Order] | None = None) -> Guard:
    return _guard(bearer, {403: "The token may only read."} | causes, body)


def for_admins(causes: dict[int, str], body: type[Order] | None = None) -> Guard:
    return _guard(
        administrator, {403: "The token is no admin's, or lacks the scope."} | causes, body
    )


def _guard(check: Callable[[], object], causes: dict[int, str], body: type[Order] | None) -> Guard:
    if body is None:
        return guard(api, check, causes, None)
    return guard(api, check, causes | {422: "A field is missing or wrong."}, json_body(body))
