"""The gallery of shipped worlds, and each world's page."""

import gzip
import json
from functools import cache

from apiflask import APIBlueprint
from flask import render_template, request
from werkzeug.wrappers import Response

from worldboard.app import _gzipped
from worldboard.app._current import current_site
from worldboard.app._pages._showcase._tracks import keepable, showcase_of, showcases
from worldboard.errors import NotFoundError
from worldboard.protocol import Json
from worldboard.store.playing import plays
from worldboard.store.versions import benchmarks
from worldboard.tracks import Exhibit

pages = APIBlueprint("gallery", __name__, url_prefix="/worlds", enable_openapi=False)


@pages.get("")
def gallery() -> str:
    site = current_site()
    worlds = [(track, each) for track, shown in showcases().items() for each in shown.exhibits]
    tiles = [(track, each) for track, each in worlds if each.animated]
    kinds = [exhibit.kind for _, exhibit in tiles]
    kind = request.args.get("kind")
    return render_template(
        "gallery.html",
        tiles=[tile for tile in tiles if kind not in kinds or tile[1].kind == kind],
        playgrounds=[(track, each) for track, each in worlds if not each.animated],
        kinds={each: kinds.count(each) for each in sorted(set(kinds))},
        kind=kind if kind in kinds else None,
        playable=plays.playable_among(site, benchmarks.latest(site)),
    )


@pages.get("/<track>/<name>")
def world(track: str, name: str) -> str:
    exhibit = _exhibit(track, name)
    return render_template("world.html", track=track, world=exhibit, surveys=exhibit.surveys())


@pages.get("/<track>/<name>/preview")
def preview(track: str, name: str) -> Response:
    return keepable(_gzipped.respond(_packed_preview(_exhibit(track, name)), "application/json"))


@pages.post("/<track>/<name>/roam")
def roam(track: str, name: str) -> Json:
    return _exhibit(track, name).roam(request.get_data())


def _exhibit(track: str, name: str) -> Exhibit:
    for exhibit in showcase_of(track).exhibits:
        if exhibit.name == name:
            return exhibit
    raise NotFoundError(f"The gallery has no world {name[:80]!r}. /worlds shows them all.")


@cache
def _packed_preview(exhibit: Exhibit) -> bytes:
    return gzip.compress(json.dumps(exhibit.preview(), separators=(",", ":")).encode(), mtime=0)
