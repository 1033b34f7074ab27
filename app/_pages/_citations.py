"""The page on which a submission is cited."""

from apiflask import APIBlueprint
from flask import render_template

from worldboard.app._api._queries import SealedQuery
from worldboard.app._callers import visitor
from worldboard.app._citations import cite
from worldboard.app._current import current_site
from worldboard.schemas import Citation
from worldboard.store.leaderboards import standings
from worldboard.store.versions import benchmarks

pages = APIBlueprint("citations", __name__, enable_openapi=False)


@pages.get("/submissions/<id>/citation")
@pages.input(SealedQuery, location="query", arg_name="query")
def citation(id: str, query: SealedQuery) -> str:
    shown = citation_of(id, sealed=query.sealed)
    benchmark = benchmarks.get(current_site(), shown.benchmark, shown.version, visitor())
    return render_template("citation.html", citation=shown, benchmark=benchmark)


@pages.app_template_global()
def citation_of(submission_id: str, *, sealed: bool = False) -> Citation:
    return cite(standings.of(current_site(), submission_id, sealed=sealed, reader=visitor()))
