"""Benchmarks and their leaderboards."""

from apiflask import APIBlueprint

from worldboard.app._api._openapi import VIEW_PROBLEMS, problems
from worldboard.app._api._queries import BoardQuery, PageQuery, VersionQuery
from worldboard.app._cache import cached
from worldboard.app._callers import reader
from worldboard.app._current import current_site
from worldboard.schemas import Benchmark, BenchmarkPage, Leaderboard
from worldboard.store.leaderboards import agreements, boards
from worldboard.store.versions import benchmarks

api = APIBlueprint("benchmarks_api", __name__, tag="Benchmarks")


@api.get("/benchmarks")
@api.input(PageQuery, location="query", arg_name="query")
@cached()
@api.output(BenchmarkPage, description="One page, by slug.")
def list_benchmarks(query: PageQuery) -> BenchmarkPage:
    """List the latest version of each benchmark"""
    found = benchmarks.latest(current_site(), offset=query.offset, limit=query.limit + 1)
    return BenchmarkPage(
        items=found[: query.limit], next=query.next_page(more=len(found) > query.limit)
    )


@api.get("/benchmarks/<slug>")
@api.input(VersionQuery, location="query", arg_name="query")
@api.output(Benchmark, description="The version.")
@api.doc(responses=problems({404: "There is no such benchmark or version."}))
def get_benchmark(slug: str, query: VersionQuery) -> Benchmark:
    """Describe one version of a benchmark"""
    return benchmarks.get(current_site(), slug, query.version, reader())


@api.get("/benchmarks/<slug>/leaderboard")
@api.input(BoardQuery, location="query", arg_name="query")
@cached()
@api.output(Leaderboard, description="One page of entries, best first.")
@api.doc(responses=VIEW_PROBLEMS)
def get_leaderboard(slug: str, query: BoardQuery) -> Leaderboard:
    """Read a leaderboard

    `next` names the version and the view, so a walk through the pages stays on one board.
    """
    site, view = current_site(), query.view
    with boards.opened(site, slug, query.version, view, reader()) as opened:
        board = opened.page(query.offset, query.limit)
        siblings = list(map(agreements.in_brief, agreements.with_siblings(site, opened)))
    more = query.offset + query.limit < board.total
    next_page = query.next_page(more=more, slug=slug, version=board.version, **view.query)
    return board.model_copy(update={"next": next_page, "siblings": siblings})
