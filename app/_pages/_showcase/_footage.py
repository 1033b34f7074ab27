"""Serves what a track's replay needs beyond the transcript, to those who may read that."""

import gzip
import io
from typing import IO, cast

from apiflask import APIBlueprint
from flask import Response, request

from worldboard.app import _gzipped
from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.app._pages._showcase._tracks import showcase_of
from worldboard.errors import NotFoundError
from worldboard.store.submitting import footage, status
from worldboard.store.versions import benchmarks

pages = APIBlueprint("footage", __name__, enable_openapi=False)


@pages.get("/submissions/<id>/episodes/<int:position>/footage")
def lines(id: str, position: int) -> Response:
    site = current_site()
    submission = status.get(site, id, visitor())
    benchmark = benchmarks.get(site, submission.benchmark, submission.version, visitor())
    if (cut := showcase_of(benchmark.track).footage) is None:
        raise NotFoundError(f"The {benchmark.track} track has no footage. Open the replay.")
    case, packed = footage.of_episode(site, visitor(), id, position)
    with gzip.open(io.BytesIO(packed)) as transcript:
        found = b"".join(cut(case, cast(IO[bytes], transcript), request.args.get("part", "")))
    return _gzipped.respond(gzip.compress(found, 1, mtime=0), _gzipped.JSON_LINES)
