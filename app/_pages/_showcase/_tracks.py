"""Finds each track's showcase, and serves its scripts and styles."""

from apiflask import APIBlueprint
from flask import request, send_from_directory
from werkzeug.wrappers import Response

from worldboard.errors import NotFoundError
from worldboard.tracks import Showcase, all_tracks

pages = APIBlueprint("showcase", __name__, enable_openapi=False)

_FRESH_SECONDS = 3600


def showcases() -> dict[str, Showcase]:
    return {track.name: showcase for track in all_tracks() if (showcase := track.showcase())}


def showcase_of(track: str) -> Showcase:
    if showcase := showcases().get(track):
        return showcase
    raise NotFoundError(f"No track {track[:80]!r} has anything to show here. Start from home.")


def keepable(response: Response) -> Response:
    """For what only another release changes."""
    response.cache_control.public = True
    response.cache_control.max_age = _FRESH_SECONDS
    response.add_etag()
    return response.make_conditional(request)


@pages.get("/showcase/<track>/<path:file>")
def asset(track: str, file: str) -> Response:
    return send_from_directory(showcase_of(track).static, file)
