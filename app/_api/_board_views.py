"""What can be read from a board besides its table, as JSON and as CSV."""

from contextlib import AbstractContextManager

from apiflask import APIBlueprint
from flask import Response

from worldboard.app._api import _view_tables
from worldboard.app._api._downloads import download
from worldboard.app._api._openapi import VIEW_PROBLEMS, Responses, file_response, problems
from worldboard.app._api._queries import (
    AgreementQuery,
    ComparisonQuery,
    CostQuery,
    GraphQuery,
    ViewQuery,
)
from worldboard.app._callers import reader
from worldboard.app._current import current_site
from worldboard.schemas import Agreement, Comparison, CostBoard, LeadGraph, Timeline
from worldboard.store.leaderboards import (
    agreements,
    boards,
    comparisons,
    costs,
    lead_graphs,
    timelines,
)

api = APIBlueprint("board_views_api", __name__, tag="Views of a board")

_PAIR_PROBLEMS = problems(
    {
        404: "There is no such benchmark, version, split, group of tasks or entry.",
        409: "The board has fewer than two entries.",
    }
)


def _as_csv(rows: str) -> Responses:
    return file_response("text/csv", rows) | VIEW_PROBLEMS


def _opened(slug: str, query: ViewQuery) -> AbstractContextManager[boards.Board]:
    return boards.opened(current_site(), slug, query.version, query.view, reader())


@api.get("/benchmarks/<slug>/compare")
@api.input(ComparisonQuery, location="query", arg_name="query")
@api.output(Comparison, description="The two entries, and their difference on each task.")
@api.doc(responses=VIEW_PROBLEMS | _PAIR_PROBLEMS)
def get_comparison(slug: str, query: ComparisonQuery) -> Comparison:
    """Compare two entries task by task"""
    with _opened(slug, query) as board:
        return comparisons.compare(board, query.a, query.b)


@api.get("/benchmarks/<slug>/compare.csv")
@api.input(ComparisonQuery, location="query", arg_name="query")
@api.doc(responses=_as_csv("A row for each task, and a last for all of them.") | _PAIR_PROBLEMS)
def export_comparison(slug: str, query: ComparisonQuery) -> Response:
    """Export a comparison as CSV"""
    with _opened(slug, query) as board:
        shown = comparisons.compare(board, query.a, query.b)
    return download(_view_tables.comparison(shown), shown, "compare")


@api.get("/benchmarks/<slug>/cost")
@api.input(CostQuery, location="query", arg_name="query")
@api.output(CostBoard, description="The entries by cost, and the Pareto front.")
@api.doc(responses=VIEW_PROBLEMS)
def get_costs(slug: str, query: CostQuery) -> CostBoard:
    """Set score against cost"""
    with _opened(slug, query) as board:
        return costs.against(board, query.cost)


@api.get("/benchmarks/<slug>/cost.csv")
@api.input(CostQuery, location="query", arg_name="query")
@api.doc(responses=_as_csv("A row for each entry, cheapest first."))
def export_costs(slug: str, query: CostQuery) -> Response:
    """Export score against cost as CSV"""
    with _opened(slug, query) as board:
        shown = costs.against(board, query.cost)
    return download(_view_tables.costs(shown), shown, "cost")


@api.get("/benchmarks/<slug>/progress")
@api.input(ViewQuery, location="query", arg_name="query")
@api.output(Timeline, description="Public submissions in order, with the records marked.")
@api.doc(responses=VIEW_PROBLEMS)
def get_progress(slug: str, query: ViewQuery) -> Timeline:
    """Follow the best score over time

    It is on all tasks and by the version's own aggregate: any other view is refused.
    """
    with _opened(slug, query) as board:
        return timelines.progress(board)


@api.get("/benchmarks/<slug>/progress.csv")
@api.input(ViewQuery, location="query", arg_name="query")
@api.doc(responses=_as_csv("A row for each submission, oldest first."))
def export_progress(slug: str, query: ViewQuery) -> Response:
    """Export progress as CSV"""
    with _opened(slug, query) as board:
        shown = timelines.progress(board)
    return download(_view_tables.progress(shown), shown, "progress")


@api.get("/benchmarks/<slug>/agreement")
@api.input(AgreementQuery, location="query", arg_name="query")
@api.output(Agreement, description="Spearman's rho, and the entries that it rests on.")
@api.doc(responses=VIEW_PROBLEMS)
def get_agreement(slug: str, query: AgreementQuery) -> Agreement:
    """Measure how far two boards agree

    Entries match by team and name. The view is of this benchmark; the other's is its own board.
    """
    with _opened(slug, query) as board:
        return agreements.between(current_site(), board, query.other, query.other_version, reader())


@api.get("/benchmarks/<slug>/agreement.csv")
@api.input(AgreementQuery, location="query", arg_name="query")
@api.doc(responses=_as_csv("A row for each entry that is on both boards."))
def export_agreement(slug: str, query: AgreementQuery) -> Response:
    """Export rank agreement as CSV"""
    site = current_site()
    with _opened(slug, query) as board:
        shown = agreements.between(site, board, query.other, query.other_version, reader())
    return download(_view_tables.agreement(shown), shown, "agreement")


@api.get("/benchmarks/<slug>/graph")
@api.input(GraphQuery, location="query", arg_name="query")
@api.output(LeadGraph, description="The top entries, their leads and their layers.")
@api.doc(responses=VIEW_PROBLEMS)
def get_graph(slug: str, query: GraphQuery) -> LeadGraph:
    """Read who is significantly better than whom"""
    with _opened(slug, query) as board:
        return lead_graphs.of_top(board, query.top)


@api.get("/benchmarks/<slug>/graph.csv")
@api.input(GraphQuery, location="query", arg_name="query")
@api.doc(responses=_as_csv("A row for each entry, with the submissions that it leads."))
def export_graph(slug: str, query: GraphQuery) -> Response:
    """Export the graph of leads as CSV"""
    with _opened(slug, query) as board:
        shown = lead_graphs.of_top(board, query.top)
    return download(_view_tables.graph(shown), shown, "graph")
