"""What a reader opens: the home page and the leaderboards."""

import math
from typing import NamedTuple

from apiflask import APIBlueprint
from flask import get_template_attribute, render_template
from markupsafe import Markup
from pydantic import Field

from worldboard.app._api._queries import ViewQuery
from worldboard.app._cache import cached, shared
from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.app._pages import _home
from worldboard.app._pages._frame import Frame
from worldboard.app._security import public_root
from worldboard.errors import NotFoundError
from worldboard.schemas import Agreement, Benchmark, Leaderboard, Submission
from worldboard.store.identity.accounts import Account
from worldboard.store.leaderboards import agreements
from worldboard.store.submitting import status
from worldboard.store.versions import cards

pages = APIBlueprint("boards", __name__, enable_openapi=False)

_ENTRIES_ON_A_PAGE = 100
_IN_PROGRESS_SHOWN = 20


class _BoardQuery(ViewQuery):
    page: int = Field(default=1, ge=1, le=10**6)


class _Ranked(NamedTuple):
    """The costly part of a board's page, which is the same for all readers."""

    board: Leaderboard
    table: Markup
    siblings: list[Agreement]
    playable: bool


def _progress(slug: str | None) -> object:
    """All that the page says of submissions in progress."""
    try:
        unfinished = _unfinished(slug, None)
    except NotFoundError:
        return None
    unseen = {"progress": {"last_heartbeat"}}
    return [each.model_dump(exclude=unseen) for each in unfinished]


@pages.get("/")
@cached(lambda _slug: _home.playing(current_site()))
def home() -> str:
    site = current_site()
    tracks = _home.by_track(site)
    example = _home.first_open(tracks)
    return render_template(
        "home.html",
        tracks=tracks,
        awaited=_home.awaited(site),
        playing=_home.playing(site),
        example=example and cards.read(site, example.slug, example.version, None, public_root()),
    )


@pages.get("/benchmarks/<slug>")
@pages.get("/benchmarks/<slug>/v<int:version>")
@pages.input(_BoardQuery, location="query", arg_name="query")
@cached(_progress)
def board(slug: str, query: _BoardQuery, version: int | None = None) -> str:
    frame = Frame.of(slug, version, query)
    benchmark = frame.benchmark
    # Read first, so that one which ends meanwhile shows twice, and never not at all.
    in_progress = _in_progress(benchmark)
    shown = shared(slug, query, benchmark.version, lambda: _ranked(frame, query.page))
    last_page = max(1, math.ceil(shown.board.total / _ENTRIES_ON_A_PAGE))
    if query.page > last_page:
        raise NotFoundError(f"This board has no page {query.page}. Its last is {last_page}.")
    return render_template(
        "board.html",
        **shown._asdict(),
        frame=frame,
        in_progress=in_progress,
        most_in_progress=_IN_PROGRESS_SHOWN,
        page=query.page,
        last_page=last_page,
    )


def _ranked(frame: Frame, page: int) -> _Ranked:
    site, benchmark = current_site(), frame.benchmark
    with frame.opened() as opened:
        board = opened.page((page - 1) * _ENTRIES_ON_A_PAGE, _ENTRIES_ON_A_PAGE)
        siblings = agreements.with_siblings(site, opened) if page == 1 else []
    draw = get_template_attribute("_scores.html", "board_table")
    table = draw(board, benchmark, "pair" if board.total > 1 else None)
    return _Ranked(board, table, siblings, frame.playable)


def _in_progress(benchmark: Benchmark) -> list[Submission]:
    reader = visitor() if benchmark.state == "draft" else None
    unfinished = _unfinished(benchmark.slug, reader)
    return [each for each in unfinished if each.version == benchmark.version and not each.private]


def _unfinished(slug: str | None, reader: Account | None) -> list[Submission]:
    return status.recent(
        current_site(), reader, benchmark=slug, unfinished=True, limit=_IN_PROGRESS_SHOWN
    )
