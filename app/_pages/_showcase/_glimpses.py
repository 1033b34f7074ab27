"""The home page's worlds. Each is one picture, its frames one under another, made once."""

import io
from functools import cache

from apiflask import APIBlueprint
from werkzeug.wrappers import Response

from worldboard.app._pages._showcase._tracks import keepable, showcase_of, showcases
from worldboard.errors import NotFoundError
from worldboard.tracks import Glimpse

pages = APIBlueprint("glimpses", __name__, enable_openapi=False)

_MOST_SHOWN = 6


@pages.app_template_global()
def glimpses() -> list[tuple[str, Glimpse, bool]]:
    """Each with its track, and whether the gallery has it. Every track's first goes first."""
    found = [
        (turn, (track, glimpse, any(each.name == glimpse.name for each in showcase.exhibits)))
        for track, showcase in reversed(showcases().items())
        for turn, glimpse in enumerate(showcase.glimpses)
    ]
    return [shown for _, shown in sorted(found, key=lambda pair: pair[0])[:_MOST_SHOWN]]


@pages.get("/worlds/<track>/<name>/film.png")
def film(track: str, name: str) -> Response:
    for glimpse in showcase_of(track).glimpses:
        if glimpse.name == name:
            return keepable(Response(_picture(glimpse), mimetype="image/png"))
    raise NotFoundError(f"There is no film of {name[:80]!r}. The home page shows them all.")


@cache
def _picture(glimpse: Glimpse) -> bytes:
    from PIL import Image

    frames, file = glimpse.film(), io.BytesIO()
    strip = Image.fromarray(frames.reshape(-1, *frames.shape[2:]))
    strip.quantize(method=Image.Quantize.MAXCOVERAGE).save(file, "PNG")
    return file.getvalue()
