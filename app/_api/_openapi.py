"""Makes APIFlask's OpenAPI document tell the truth about errors, tokens, files and uploads."""

import json
import re
from typing import Any

from apiflask import APIFlask

from worldboard.app._problems import MEDIA_TYPE
from worldboard.schemas import SHA256_PATTERN, Order, Problem

Responses = dict[int | str, dict[str, Any]]

NEEDS_TOKEN = "token"

UPLOAD_BODY = {
    "required": True,
    "content": {
        "multipart/form-data": {
            "schema": {
                "type": "object",
                "required": ["benchmark"],
                "properties": {
                    "benchmark": {"type": "string", "description": "The benchmark's slug."},
                    "file": {
                        "type": "string",
                        "format": "binary",
                        "description": "An image archive, an archive with a `Dockerfile` or an "
                        "`agent.py`, or `agent.py` alone. Or, where the benchmark has `outputs`, "
                        "an archive of a model's outputs.",
                    },
                    "model": {
                        "type": "string",
                        "description": "In place of `file`: a language model that the site lists, "
                        "which the starter kit then plays with.",
                    },
                    "settings": {
                        "type": "string",
                        "description": "For `model`, one `NAME=VALUE` on each line.",
                    },
                    "name": {
                        "type": "string",
                        "description": "What the board calls it. The file's name, if left out.",
                    },
                    "team": {
                        "type": "string",
                        "description": "One of your teams. Your default, if left out.",
                    },
                    "version": {
                        "type": "integer",
                        "description": "A version that is still open. The latest, if left out.",
                    },
                    "private": {
                        "type": "boolean",
                        "description": "Keep it to your team, and off the board, until you "
                        "publish it.",
                    },
                    "condition": {
                        "type": "string",
                        "description": "Extra conditions to play, from the benchmark's "
                        "`conditions`, or `all`. Repeat the field, or put commas between them.",
                    },
                    "upload": {
                        "type": "string",
                        "description": "In place of `file`: the id of an upload whose parts "
                        "have all arrived.",
                    },
                    "image": {
                        "type": "string",
                        "description": "In place of `file`: `REGISTRY/NAME:TAG` or "
                        "`REGISTRY/NAME@sha256:DIGEST`, in a registry that the organiser lists. "
                        "It is pinned to its digest now.",
                    },
                    "sha256": {
                        "type": "string",
                        "pattern": SHA256_PATTERN,
                        "description": "Of the whole `file` or `upload`. A mismatch costs no "
                        "quota.",
                    },
                },
            }
        }
    },
}

_TAGS = {
    "Benchmarks": "What can be submitted to, and each version's board.",
    "Views of a board": "What a board shows besides its table, as JSON and as CSV.",
    "Exports": "Boards and snapshots as tables for papers, and their scores for statistics.",
    "Methods": "A team's entries under one name, across benchmarks.",
    "Submissions": "Handing one in, following it, and what its episodes left.",
    "Citations": "BibTeX and badges for one submission.",
    "Versions": "What changed between versions, and boards as they once stood.",
    "Language models": "The models that agents may call, and the keys that pay for them.",
    "Organising": "Making, publishing, closing and retiring versions.",
    "Uploads": "A large file in parts, so that what has arrived is never sent again.",
    "Accounts": "Tokens, teams, invitations and people.",
    "Webhooks": "Signed calls to your server when a submission ends.",
    "Operations": "What an admin watches and retries.",
    "Service": "Whether the site is up, and whose a token is.",
}
_PARENT_PREFIX = re.compile(r'(?<="#/components/schemas/)\w+\.')


def _problem(cause: str) -> dict[str, Any]:
    schema = {"$ref": "#/components/schemas/Problem"}
    return {"description": cause, "content": {MEDIA_TYPE: {"schema": schema}}}


def problems(causes: dict[int, str]) -> Responses:
    return {status: _problem(cause) for status, cause in causes.items()}


VIEW_PROBLEMS = problems(
    {
        403: "The split is sealed until the version closes.",
        404: "There is no such benchmark, version, split or group of tasks.",
    }
)


def json_body(kind: type[Order]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": kind.model_json_schema()}}}


def file_response(media_type: str, description: str) -> Responses:
    schema = {"type": "string"} | ({} if media_type.startswith("text/") else {"format": "binary"})
    return {200: {"description": description, "content": {media_type: {"schema": schema}}}}


def install(app: APIFlask) -> None:
    app.config.update(
        OPENAPI_VERSION="3.1.0",
        DESCRIPTION="Reading needs no token. For the rest, make one on your account page and send "
        "it as `Authorization: Bearer TOKEN`. A list's `next` is the path of its next page. "
        "Errors are RFC 9457 problem JSON.",
        SECURITY_SCHEMES={
            NEEDS_TOKEN: {
                "type": "http",
                "scheme": "bearer",
                "description": "Made on the account page, or by `worldboard admin token`.",
            }
        },
        AUTO_OPERATION_ID=True,
        # The document is made once, and would keep the host name of its first reader.
        AUTO_SERVERS=False,
        # These would describe APIFlask's own error shape.
        AUTO_404_RESPONSE=False,
        AUTO_AUTH_ERROR_RESPONSE=False,
        AUTO_VALIDATION_ERROR_RESPONSE=False,
    )
    app.spec_processor(_finish)


def _finish(draft: Any) -> dict[str, Any]:
    # APIFlask copies a nested model for each parent, as `Parent.Model`. One of each is enough.
    document: dict[str, Any] = json.loads(_PARENT_PREFIX.sub("", json.dumps(draft)))
    drafted = document["components"]["schemas"] | {"Problem": Problem.model_json_schema()}
    schemas = {name.rpartition(".")[2]: schema for name, schema in drafted.items()}
    document["components"]["schemas"] = dict(sorted(schemas.items()))
    names = dict.fromkeys(tag["name"] for tag in document["tags"])
    document["tags"] = [{"name": name, "description": _TAGS.get(name, "")} for name in names]
    for path, operations in document["paths"].items():
        for operation in operations.values():
            _finish_operation(operation, reads_token=path.startswith("/api/"))
    return document


def _finish_operation(operation: dict[str, Any], *, reads_token: bool) -> None:
    operation["operationId"] = re.sub(r"^\w+?_(api|probe)_", "", operation["operationId"])
    responses = operation["responses"]
    if reads_token:
        cause = "missing or wrong" if "security" in operation else "wrong"
        responses["401"] = _problem(f"The token is {cause}.")
        responses.setdefault("429", _problem("A rate limit is reached: see `Retry-After`."))
        responses.setdefault("503", _problem("The database or the blob store does not answer."))
        operation.setdefault("security", [{}, {NEEDS_TOKEN: []}])
    for schema in (each["schema"] for each in operation["parameters"] if each["in"] == "query"):
        responses["422"] = _problem("A query parameter is wrong.")
        # A query has no null: an optional parameter is left out.
        if "anyOf" in schema:
            schema.update(schema.pop("anyOf")[0])
            del schema["default"]
    responses["default"] = _problem("Any other error, such as a fault of the site's.")
    operation["responses"] = dict(sorted(responses.items()))
