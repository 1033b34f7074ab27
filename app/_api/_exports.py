"""A board as a table for papers and scripts."""

from datetime import UTC, datetime
from typing import Any

from apiflask import APIBlueprint
from flask import Response, url_for

from worldboard.app._api._downloads import download
from worldboard.app._api._openapi import VIEW_PROBLEMS, file_response, problems
from worldboard.app._api._queries import ExportQuery, TopQuery
from worldboard.app._cache import cached
from worldboard.app._callers import reader
from worldboard.app._current import current_site
from worldboard.app._security import public_url
from worldboard.app._tables import FORMATS, BoardTable
from worldboard.schemas import Leaderboard
from worldboard.schemas.scores import ScoreTables
from worldboard.store.leaderboards import agreements, boards, score_tables
from worldboard.store.versions import snapshots

api = APIBlueprint("exports_api", __name__, tag="Exports")

NO_SNAPSHOT = problems({404: "There is no such snapshot."})


def _offer_leaderboard(suffix: str) -> None:
    kind = FORMATS[suffix]

    @api.get(f"/benchmarks/<slug>/leaderboard.{suffix}", endpoint=f"export_leaderboard_{suffix}")
    @api.input(ExportQuery, location="query", arg_name="query")
    @cached()
    @api.doc(
        summary=f"Export a leaderboard as {kind.name}",
        description=kind.about,
        responses=file_response(kind.media_type, "The entries, best first.") | VIEW_PROBLEMS,
    )
    def export(slug: str, query: ExportQuery) -> Response:
        site, view = current_site(), query.view
        board = boards.read(site, slug, query.version, view, reader=reader(), limit=query.top)
        pinned: dict[str, Any] = {"slug": slug, "version": board.version, **view.query}
        url = public_url(url_for("boards.board", **pinned))
        return download(kind.write(BoardTable(board, url, datetime.now(UTC))), board, "", suffix)


def _offer_snapshot(suffix: str) -> None:
    kind = FORMATS[suffix]

    @api.get(f"/snapshots/<id>.{suffix}", endpoint=f"export_snapshot_{suffix}")
    @api.input(TopQuery, location="query", arg_name="query")
    @api.doc(
        summary=f"Export a snapshot as {kind.name}",
        responses=file_response(kind.media_type, "The entries, best first.") | NO_SNAPSHOT,
    )
    def export(id: str, query: TopQuery) -> Response:
        snapshot = snapshots.get(current_site(), id)
        board = snapshot.board.model_copy(update={"entries": snapshot.board.entries[: query.top]})
        url = public_url(url_for("versions.snapshot", id=id))
        content = kind.write(BoardTable(board, url, snapshot.taken_at))
        return download(content, board, f"snapshot-{id}", suffix)


for _suffix in FORMATS:
    _offer_leaderboard(_suffix)
    _offer_snapshot(_suffix)


@api.get("/benchmarks/<slug>/leaderboard.json")
@api.input(ExportQuery, location="query", arg_name="query")
@cached()
@api.output(Leaderboard, description="The entries, best first.")
@api.doc(responses=VIEW_PROBLEMS)
def export_leaderboard_json(slug: str, query: ExportQuery) -> Leaderboard:
    """Export a leaderboard as JSON

    It has no pages, so it is of one moment however large the board is.
    """
    site = current_site()
    with boards.opened(site, slug, query.version, query.view, reader()) as board:
        siblings = list(map(agreements.in_brief, agreements.with_siblings(site, board)))
        return board.page(limit=query.top).model_copy(update={"siblings": siblings})


@api.get("/benchmarks/<slug>/scores")
@api.input(ExportQuery, location="query", arg_name="query")
@api.output(ScoreTables, description="A table for each entry, best first.")
@api.doc(responses=VIEW_PROBLEMS)
def get_scores(slug: str, query: ExportQuery) -> ScoreTables:
    """Read each entry's scores, by run and task

    They go into rliable and `worldboard.stats`. They do not tell which hidden episode had which
    score: see `arrangement`.
    """
    site, account = current_site(), reader()
    with boards.opened(site, slug, query.version, query.view, account) as board:
        return score_tables.of_top(site, board, query.top, account)
