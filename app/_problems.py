"""Turns every error into a status and a sentence: problem JSON for scripts, a page for people."""

import errno
import logging
from http import HTTPStatus

from apiflask import HTTPError
from flask import Flask, Response, render_template, request
from flask_wtf.csrf import CSRFError
from werkzeug import exceptions as http

from worldboard import errors
from worldboard.app._bodies import SMALL_BODY_BYTES
from worldboard.schemas import Problem
from worldboard.store.operating import outages

MEDIA_TYPE = "application/problem+json"

# The first class that fits decides.
_STATUSES: dict[type[errors.InputError], int] = {
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.QuotaError: 429,
    errors.InputError: 422,
}
_RETRY_SECONDS = 5
_TRY_LATER = "Try again later, and tell the organiser if it lasts."

log = logging.getLogger(__name__)


def install(app: Flask) -> None:
    app.register_error_handler(Exception, _answer)
    # APIFlask has a handler of its own for this class.
    app.register_error_handler(HTTPError, _answer)


def status_of(error: errors.InputError) -> int:
    return next(status for kind, status in _STATUSES.items() if isinstance(error, kind))


def _answer(error: Exception) -> Response:
    status, detail = _explain(error)
    if status == 503:
        # An outage fails every request alike, and a traceback for each would bury the log.
        log.error("%s %r failed: %r", request.method, request.path, error)
    elif status >= 500:
        log.error("%s %r failed", request.method, request.path, exc_info=error)
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    if wants_json():
        response = Response(problem.model_dump_json(), status, mimetype=MEDIA_TYPE)
    else:
        response = Response(render_template("error.html", problem=problem), status)
    if isinstance(error, http.HTTPException):
        response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    if status in (503, 507):
        response.headers.setdefault("Retry-After", str(_RETRY_SECONDS))
    return response


def wants_json() -> bool:
    in_api = request.path.startswith("/api/") or request.path in ("/healthz", "/readyz")
    return in_api or request.accept_mimetypes.best == MEDIA_TYPE


def _explain(error: Exception) -> tuple[int, str]:
    if isinstance(error, errors.InputError):
        return status_of(error), str(error)
    if isinstance(error, HTTPError):
        return error.status_code, _explain_validation(error)
    if isinstance(error, http.HTTPException):
        return error.code or 500, _explain_http(error)
    # What is our fault may quote paths and addresses, so its own words go only to the log.
    if outages.is_database_full(error) or _is_disk_full(error):
        return 507, f"The site's disk is full, so nothing was saved. {_TRY_LATER}"
    if outages.is_database_away(error):
        return 503, f"The site's database does not answer. {_TRY_LATER}"
    if isinstance(error, errors.PlatformError):
        return 503, f"The site cannot reach something that it stores. {_TRY_LATER}"
    return 500, f"The site met a fault of its own, which is now in its log. {_TRY_LATER}"


def _explain_validation(error: HTTPError) -> str:
    places = error.detail if isinstance(error.detail, dict) else {}
    faults = [
        f"Correct '{field}' in the {place}: {'; '.join(messages).lower()}."
        for place, fields in places.items()
        for field, messages in fields.items()
    ]
    return " ".join(faults) or str(error.message)


def _explain_http(error: http.HTTPException) -> str:
    match error:
        case http.NotFound():
            guide = "/api/v1/openapi.json lists the routes" if wants_json() else "start from home"
            return f"There is nothing at {request.path[:200]!r}. Check the address, or {guide}."
        case http.MethodNotAllowed():
            methods = sorted(set(error.valid_methods or ()) - {"HEAD", "OPTIONS"})
            return f"This address does not take {request.method}. Use {' or '.join(methods)}."
        case http.RequestEntityTooLarge():
            most = request.max_content_length or SMALL_BODY_BYTES
            return f"This address takes at most {most // 1024:,} KiB. Send less."
        case http.ClientDisconnected():
            return "The request broke off before its body was complete. Send it again."
        case CSRFError():
            return (
                "The form is out of date, or came from another site. Go back, reload the page and "
                "try again. Cookies must be on."
            )
    return str(error.description)


def _is_disk_full(error: Exception) -> bool:
    cause = error.__cause__ if isinstance(error, errors.PlatformError) else error
    return isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
