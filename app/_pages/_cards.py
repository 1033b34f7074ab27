"""A benchmark's card."""

from apiflask import APIBlueprint
from flask import render_template

from worldboard.app._api._queries import ViewQuery
from worldboard.app._cache import cached
from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.app._pages._frame import Frame
from worldboard.app._security import public_root
from worldboard.store.versions import cards

pages = APIBlueprint("cards", __name__, enable_openapi=False)


@pages.get("/benchmarks/<slug>/card")
@pages.get("/benchmarks/<slug>/v<int:version>/card")
@pages.input(ViewQuery, location="query", arg_name="query")
@cached()
def card(slug: str, query: ViewQuery, version: int | None = None) -> str:
    # Its baselines are those of the ordinary board, whichever view led here.
    frame = Frame.of(slug, version, ViewQuery(version=query.version))
    with frame.opened() as opened:
        board = opened.head
    shown = cards.read(current_site(), slug, frame.benchmark.version, visitor(), public_root())
    return render_template("board_card.html", frame=frame, board=board, card=shown)
