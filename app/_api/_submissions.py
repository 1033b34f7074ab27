"""Submissions: handing one in, following it, and what its episodes left behind."""

import tempfile
from contextlib import ExitStack

from apiflask import APIBlueprint
from flask import Response, request, send_file, url_for

from worldboard.app import _bodies, _gzipped, _handing_in, _orders
from worldboard.app._api._openapi import (
    NEEDS_TOKEN,
    UPLOAD_BODY,
    Responses,
    file_response,
    json_body,
    problems,
)
from worldboard.app._api._queries import SubmissionsQuery
from worldboard.app._api._uploads import key_header
from worldboard.app._callers import bearer, reader
from worldboard.app._current import current_site
from worldboard.errors import InputError
from worldboard.schemas import (
    ConditionOrder,
    EpisodeList,
    Receipt,
    Submission,
    SubmissionPage,
)
from worldboard.store.submitting import episodes, status, submissions

api = APIBlueprint("submissions_api", __name__, tag="Submissions")

_UNKNOWN = {404: "There is no such submission."}
_UNKNOWN_OR_FOREIGN = {403: "It belongs to another team."} | _UNKNOWN
_LOCATION = {"description": "The submission's address.", "schema": {"type": "string"}}
_ACCEPTED: Responses = {202: {"headers": {"Location": _LOCATION}}}
_KEY = key_header(
    "Any text, new for each submission of yours. The same request with the same key gives the "
    "same submission, whatever has become of it."
)


@api.post("/submissions")
@api.output(Receipt, status_code=202, description="It is queued, or was sent before.")
@api.doc(
    security=NEEDS_TOKEN,
    extensions={"requestBody": UPLOAD_BODY, "parameters": [_KEY]},
    responses=_ACCEPTED
    | problems(
        {
            400: "The body is cut short.",
            403: "You are not in that team.",
            404: "There is no such benchmark or upload.",
            409: "The version has closed or was made for a scorer that the site no longer runs, "
            "or the upload lacks a part.",
            413: "The file is past the site's limit.",
            415: "The body is not multipart/form-data.",
            422: "A field is missing or wrong, the file is empty, the image is refused, or the "
            "`Idempotency-Key` was used for another request.",
            429: "The team has used up its daily or its total quota.",
            503: "The blob store or the registry is failing. Send it again later.",
        }
    ),
)
def submit() -> tuple[Receipt, dict[str, str]]:
    """Submit a file to a benchmark

    A worker opens the file later. If it can be neither run nor read as a model's outputs, the
    submission fails and `error` says why. Refused outputs cost no quota.
    A file that the team has already sent to this version gives the earlier submission, with
    `duplicate` set, and costs no quota. It keeps its score, and plays the conditions it lacked.
    With an `Idempotency-Key` header, the request is safe to repeat.
    """
    site, account = current_site(), bearer()
    _bodies.read_upload_form()
    slug = request.form.get("benchmark", "").strip()
    if not slug:
        raise InputError("The form names no benchmark. Give its slug in the field 'benchmark'.")
    answer = _handing_in.submit(account, slug)
    receipt = Receipt(
        **dict(status.get(site, answer.id, account)),
        duplicate=answer.duplicate,
        added_conditions=answer.added_conditions,
    )
    return receipt, {"Location": url_for(".get_submission", id=answer.id)}


@api.get("/submissions")
@api.input(SubmissionsQuery, location="query", arg_name="query")
@api.output(SubmissionPage, description="One page, newest first.")
@api.doc(responses=problems({404: "There is no such benchmark."}))
def list_submissions(query: SubmissionsQuery) -> SubmissionPage:
    """List submissions

    Private ones are listed only for their team and for organisers.
    """
    found = status.recent(
        current_site(),
        reader(),
        benchmark=query.benchmark or None,
        after=query.last_read,
        offset=query.offset,
        limit=query.limit + 1,
    )
    next_page = query.page_after(found[query.limit - 1]) if len(found) > query.limit else None
    return SubmissionPage(items=found[: query.limit], next=next_page)


@api.get("/submissions/<id>")
@api.output(Submission, description="The submission as it stands.")
@api.doc(responses=problems(_UNKNOWN))
def get_submission(id: str) -> Submission:
    """Read a submission's status, progress and result"""
    return status.get(current_site(), id, reader())


@api.post("/submissions/<id>/conditions")
@api.output(Submission, description="They are queued, or it had them.")
@api.doc(
    security=NEEDS_TOKEN,
    extensions={"requestBody": json_body(ConditionOrder)},
    responses=problems(
        _UNKNOWN_OR_FOREIGN
        | {
            409: "It failed or was cancelled, or so was the condition, or its version has closed.",
            422: "The benchmark has no such condition.",
        }
    ),
)
def add_conditions(id: str) -> Submission:
    """Have a submission play extra conditions

    Its score stays, and it costs no quota. Each condition is played once.
    """
    account, order = bearer(), _orders.from_json(ConditionOrder)
    submissions.add_conditions(current_site(), account, id, order.conditions)
    return status.get(current_site(), id, account)


@api.post("/submissions/<id>/cancel")
@api.output(Submission, description="It is cancelled.")
@api.doc(
    security=NEEDS_TOKEN,
    responses=problems(_UNKNOWN_OR_FOREIGN | {409: "It has ended, or the sealed scores are out."}),
)
def cancel_submission(id: str) -> Submission:
    """Stop a submission that has not ended

    One that is scored keeps its score, and stops playing its pending conditions.
    """
    submissions.cancel(current_site(), bearer(), id)
    return status.get(current_site(), id, reader())


@api.post("/submissions/<id>/publish")
@api.output(Submission, description="It is public, and a worker puts it on the board.")
@api.doc(
    security=NEEDS_TOKEN,
    responses=problems(_UNKNOWN_OR_FOREIGN | {409: "It has no score, or its version has closed."}),
)
def publish_submission(id: str) -> Submission:
    """Put a private or withdrawn submission on its board"""
    submissions.publish(current_site(), bearer(), id)
    return status.get(current_site(), id, reader())


@api.post("/submissions/<id>/withdraw")
@api.output(Submission, description="It is off the board.")
@api.doc(security=NEEDS_TOKEN, responses=problems(_UNKNOWN_OR_FOREIGN | {409: "It has no score."}))
def withdraw_submission(id: str) -> Submission:
    """Take a scored submission off its board

    The team's next best of the same name takes its place, unless the version has closed.
    """
    submissions.withdraw(current_site(), bearer(), id)
    return status.get(current_site(), id, reader())


@api.get("/submissions/<id>/episodes")
@api.output(EpisodeList, description="Those played so far.")
@api.doc(responses=problems(_UNKNOWN))
def list_episodes(id: str) -> EpisodeList:
    """List a submission's episodes

    Anyone sees `dev` episodes, and all once the version is retired. An organiser sees `test`
    episodes too, and `private` ones once it has closed.
    """
    return EpisodeList(items=episodes.visible(current_site(), reader(), id))


@api.get("/submissions/<id>/episodes/<int:position>/log")
@api.doc(
    responses=file_response("text/plain", "What the agent wrote to stderr.")
    | problems({404: "There is no such episode that you may see."})
)
def get_log(id: str, position: int) -> Response:
    """Read the agent's log of one episode"""
    return Response(episodes.log(current_site(), reader(), id, position), mimetype="text/plain")


@api.get("/submissions/<id>/episodes/<int:position>/transcript")
@api.doc(
    responses=file_response(_gzipped.JSON_LINES, "The world's messages and the agent's calls.")
    | problems({404: "There is no such episode that you may see."})
)
def get_transcript(id: str, position: int) -> Response:
    """Read the transcript of one episode, as its replay shows it

    Each line is an object with one key: `world`, `agent` or `lost`. A call past 32 KiB reads
    `null`, and past 16 MiB a line with the key `cut` ends it. The evidence has it whole.
    """
    packed = episodes.transcript(current_site(), reader(), id, position)
    return _gzipped.respond(packed, _gzipped.JSON_LINES)


@api.get("/submissions/<id>/evidence")
@api.doc(responses=file_response("application/zip", "The bundle.") | problems(_UNKNOWN))
def get_evidence(id: str) -> Response:
    """Download the evidence of the episodes that you may see

    `worldboard verify` replays it.
    """
    with ExitStack() as unless_sent:
        bundle = unless_sent.enter_context(tempfile.TemporaryFile())
        episodes.write_bundle(current_site(), reader(), id, bundle)
        size = bundle.tell()
        bundle.seek(0)
        response = send_file(
            bundle, "application/zip", as_attachment=True, download_name=f"evidence-{id}.zip"
        )
        unless_sent.pop_all()
    response.content_length = size
    response.headers["Cache-Control"] = "no-store"
    return response
