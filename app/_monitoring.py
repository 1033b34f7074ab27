"""What a load balancer and Prometheus ask, and what a request's log lines are about."""

import hmac
import re
from contextlib import ExitStack

from apiflask import APIBlueprint
from flask import Flask, Response, current_app, g, request
from werkzeug.exceptions import Unauthorized

from worldboard._logs import about
from worldboard.app import _callers, _exposition
from worldboard.app._current import EXTENSION, current_site
from worldboard.app._problems import MEDIA_TYPE
from worldboard.app.traffic import COUNTS, ENDPOINT
from worldboard.schemas import Problem
from worldboard.store.operating.readiness import Probes
from worldboard.store.submitting import milestones

_PROBES = "worldboard.probes"
_OF_SUBMISSION = re.compile(r"/submissions/([0-9a-f]{16})(?:/|$)")

_routes = APIBlueprint("monitoring", __name__, enable_openapi=False)


def install(app: Flask) -> None:
    """Before all else that hooks into requests, so that it sees those that are refused."""
    milestones.log_them()
    app.extensions[_PROBES] = Probes(app.extensions[EXTENSION])
    app.before_request(_begin)
    app.teardown_request(_end)
    app.register_blueprint(_routes)


def current_probes() -> Probes:
    probes: Probes = current_app.extensions[_PROBES]
    return probes


@_routes.get("/readyz")
def get_readiness() -> Response:
    readiness = current_probes().report()
    status = 503 if readiness.status == "unavailable" else 200
    return Response(readiness.model_dump_json(), status, mimetype="application/json")


@_routes.get("/metrics")
def get_metrics() -> Response:
    if not _has_metrics_token():
        _callers.check_token()
        _callers.administrator()
    readiness, counts = current_probes().report(), request.environ.get(COUNTS)
    text = _exposition.render(current_site(), readiness, counts)
    return Response(text, content_type=_exposition.MEDIA_TYPE)


@_routes.errorhandler(Unauthorized)
def _ask_for_token(_error: Unauthorized) -> Response:
    problem = Problem(
        title="Unauthorized",
        status=401,
        detail="Send 'Authorization: Bearer TOKEN', with WORLDBOARD_METRICS_TOKEN or an admin's.",
    )
    headers = {"WWW-Authenticate": "Bearer"}
    return Response(problem.model_dump_json(), 401, headers, mimetype=MEDIA_TYPE)


def _has_metrics_token() -> bool:
    """It needs no database, so an outage of that can still be seen."""
    scheme, _, given = request.headers.get("Authorization", "").strip().partition(" ")
    token = current_site().settings.metrics_token
    if token is None or scheme.lower() != "bearer":
        return False
    return hmac.compare_digest(given.strip().encode(), token.encode())


def _begin() -> None:
    request.environ[ENDPOINT] = request.endpoint
    if named := _OF_SUBMISSION.search(request.path):
        g.log_subject = ExitStack()
        g.log_subject.enter_context(about(submission=named[1]))


def _end(_error: BaseException | None) -> None:
    if subject := g.pop("log_subject", None):
        subject.close()
