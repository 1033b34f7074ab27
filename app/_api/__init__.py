"""The HTTP API, and the OpenAPI document that describes it."""

from apiflask import APIFlask

from worldboard.app import _callers
from worldboard.app._api import (
    _accounts,
    _benchmarks,
    _board_views,
    _cards,
    _citations,
    _exports,
    _gateway,
    _handouts,
    _methods,
    _openapi,
    _operations,
    _organising,
    _service,
    _submissions,
    _uploads,
    _versions,
    _webhooks,
)
from worldboard.app._security import csrf

__all__ = ["PREFIX", "install"]

PREFIX = "/api/v1"

_VERSIONED = (
    _benchmarks.api,
    _cards.api,
    _handouts.api,
    _board_views.api,
    _exports.api,
    _methods.api,
    _submissions.api,
    _citations.api,
    _versions.api,
    _gateway.api,
    _organising.api,
    _uploads.api,
    _accounts.api,
    _webhooks.api,
    _operations.api,
    _service.api,
)
for _blueprint in _VERSIONED:
    _blueprint.before_request(_callers.check_token)
    csrf.exempt(_blueprint)


def install(app: APIFlask) -> None:
    app.json.sort_keys = False  # type: ignore[attr-defined]
    for blueprint in _VERSIONED:
        app.register_blueprint(blueprint, url_prefix=PREFIX)
    app.register_blueprint(_service.probe)
    _openapi.install(app)
