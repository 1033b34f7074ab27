"""The downloads that a model's outputs are made from."""

from apiflask import APIBlueprint
from flask import Response, request

from worldboard.app._api._openapi import file_response, problems
from worldboard.app._api._queries import VersionQuery
from worldboard.app._callers import reader
from worldboard.app._current import current_site
from worldboard.store.versions import handouts

api = APIBlueprint("handouts_api", __name__, tag="Benchmarks")

_ZIP = "application/zip"
_UNKNOWN = "There is no such benchmark or version, or its track takes only programs."


@api.get("/benchmarks/<slug>/inputs")
@api.input(VersionQuery, location="query", arg_name="query")
@api.doc(responses=file_response(_ZIP, "The inputs.") | problems({404: _UNKNOWN}))
def get_inputs(slug: str, query: VersionQuery) -> Response:
    """Download the inputs of every episode that a submission plays

    Run your model on them, and submit its outputs. The zip holds no answers.
    """
    return _stream(handouts.download(current_site(), slug, query.version, reader(), dev=False))


@api.get("/benchmarks/<slug>/dev")
@api.input(VersionQuery, location="query", arg_name="query")
@api.doc(
    responses=file_response(_ZIP, "The `dev` split.")
    | problems({404: f"{_UNKNOWN} Or all its data is hidden."})
)
def get_dev_split(slug: str, query: VersionQuery) -> Response:
    """Download the public `dev` split, with its answers

    `worldboard run` takes the zip in place of a benchmark's name.
    """
    return _stream(handouts.download(current_site(), slug, query.version, reader(), dev=True))


def _stream(download: handouts.Download) -> Response:
    unchanged = request.if_none_match.contains_weak(download.tag)
    response = Response(status=304) if unchanged else Response(download.zipped, mimetype=_ZIP)
    response.set_etag(download.tag, weak=True)
    response.headers.set("Content-Disposition", "attachment", filename=download.name)
    response.headers["Cache-Control"] = "private, no-cache"
    return response
