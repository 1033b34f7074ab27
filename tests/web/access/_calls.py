"""The words of the access tables. A value in braces is one of the town's `names`."""

from dataclasses import dataclass, field

OK, LOG_IN = "ok", "asked to log in"

# Anonymous, another team, owner, organiser, admin.
ANYONE = (OK, OK, OK, OK, OK)
MEMBERS = (LOG_IN, OK, OK, OK, OK)
ORGANISERS = (LOG_IN, 403, 403, OK, OK)
ADMINS = (LOG_IN, 403, 403, 403, OK)
OWNER = (LOG_IN, 404, OK, 404, 404)
ITS_TEAM = (LOG_IN, 403, OK, 403, 403)
MANAGERS = (LOG_IN, 403, OK, OK, OK)
MANAGERS_OF_PRIVATE = (LOG_IN, 404, OK, OK, OK)
PRIVATE = (404, 404, OK, OK, OK)
DRAFT = (404, 404, 404, OK, OK)
HIDDEN = (404, 404, 404, OK, OK)
PLAYER = (404, 404, OK, 404, 404)

USUAL_PARTS = {
    "slug": "maze",
    "version": 1,
    "id": "{public}",
    "position": 0,
    "upstream": "openai",
    "track": "worldtest",
    "name": "rink",
    "file": "showcase.js",
    "filename": "base.css",
    **{name: f"{{{name}}}" for name in ("team_id", "user_id", "token_id", "import_id", "job_id")},
}


@dataclass(frozen=True)
class Call:
    method: str
    endpoint: str
    expected: tuple
    parts: dict
    """Of the path. Those that it lacks go in the query."""
    body: dict | bytes = field(default_factory=dict)
    """A page gets it as a form, and the API as JSON, unless `kind` says otherwise."""
    kind: str | None = None
    writes: bool = False


def get(endpoints, expected, **parts):
    return [Call("GET", endpoint, expected, parts) for endpoint in endpoints.split()]


def change(routes, expected, body=None, *, kind=None, writes=True, **parts):
    """A route is an endpoint that takes POST, or METHOD:endpoint."""
    pairs = (route.rpartition(":")[::2] for route in routes.split())
    return [
        Call(method or "POST", endpoint, expected, parts, body or {}, kind, writes)
        for method, endpoint in pairs
    ]
