"""The pages that show a board in other ways than its table, and their figures as SVG files."""

from apiflask import APIBlueprint
from flask import redirect, render_template, request
from werkzeug.wrappers import Response

from worldboard.app._api._queries import (
    AgreementQuery,
    ComparisonQuery,
    CostQuery,
    GraphQuery,
    OtherVersionQuery,
    ViewQuery,
)
from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.app._pages import _figures, _svg
from worldboard.app._pages._frame import Frame
from worldboard.schemas import BoardHead
from worldboard.schemas.notation import view_name
from worldboard.store.leaderboards import agreements, comparisons, costs, lead_graphs, timelines

pages = APIBlueprint("board_views", __name__, enable_openapi=False)


class _AgreementQuery(OtherVersionQuery):
    other: str | None = None


@pages.get("/benchmarks/<slug>/compare")
@pages.get("/benchmarks/<slug>/v<int:version>/compare")
@pages.input(ComparisonQuery, location="query", arg_name="query")
def compare(slug: str, query: ComparisonQuery, version: int | None = None) -> str | Response:
    frame, ticked = Frame.of(slug, version, query), request.args.getlist("entry")
    if len(ticked) == 2:
        return redirect(frame.link(".compare", a=ticked[0], b=ticked[1]))
    with frame.opened() as board:
        a, b = (*ticked, None)[:2] if ticked else (query.a, query.b)
        has_pair = len(board.places) > 1
        shown = comparisons.compare(board, a, b) if has_pair else None
        head, choices = board.head, board.entries(board.places)
    return render_template(
        "board_compare.html", frame=frame, board=shown or head, choices=choices, ticked=len(ticked)
    )


@pages.get("/benchmarks/<slug>/cost")
@pages.get("/benchmarks/<slug>/v<int:version>/cost")
@pages.input(CostQuery, location="query", arg_name="query")
def cost(slug: str, query: CostQuery, version: int | None = None) -> str:
    frame = Frame.of(slug, version, query)
    with frame.opened() as board:
        shown = costs.against(board, query.cost)
    return render_template("board_cost.html", frame=frame, board=shown)


@pages.get("/benchmarks/<slug>/progress")
@pages.get("/benchmarks/<slug>/v<int:version>/progress")
@pages.input(ViewQuery, location="query", arg_name="query")
def progress(slug: str, query: ViewQuery, version: int | None = None) -> str:
    frame = Frame.of(slug, version, query)
    with frame.opened() as board:
        shown = timelines.progress(board)
    return render_template("board_progress.html", frame=frame, board=shown)


@pages.get("/benchmarks/<slug>/agreement")
@pages.get("/benchmarks/<slug>/v<int:version>/agreement")
@pages.input(_AgreementQuery, location="query", arg_name="query")
def agreement(slug: str, query: _AgreementQuery, version: int | None = None) -> str:
    site, frame = current_site(), Frame.of(slug, version, query)
    with frame.opened() as board:
        choices = agreements.counterparts(board)
        other = (query.other, query.other_version) if query.other else next(iter(choices), None)
        shown = agreements.between(site, board, *other, visitor()) if other else board.head
    return render_template("board_agreement.html", frame=frame, board=shown, choices=choices)


@pages.get("/benchmarks/<slug>/graph")
@pages.get("/benchmarks/<slug>/v<int:version>/graph")
@pages.input(GraphQuery, location="query", arg_name="query")
def graph(slug: str, query: GraphQuery, version: int | None = None) -> str:
    frame = Frame.of(slug, version, query)
    with frame.opened() as board:
        shown = lead_graphs.of_top(board, query.top)
    return render_template("board_graph.html", frame=frame, board=shown, top=query.top)


@pages.get("/benchmarks/<slug>/ranking.svg")
@pages.get("/benchmarks/<slug>/v<int:version>/ranking.svg")
@pages.input(GraphQuery, location="query", arg_name="query")
def ranking_svg(slug: str, query: GraphQuery, version: int | None = None) -> Response:
    with Frame.of(slug, version, query).opened() as board:
        shown = board.page(0, query.top)
    return _sent(_figures.of_ranking(shown, query.top), shown, "ranking")


@pages.get("/benchmarks/<slug>/compare.svg")
@pages.get("/benchmarks/<slug>/v<int:version>/compare.svg")
@pages.input(ComparisonQuery, location="query", arg_name="query")
def compare_svg(slug: str, query: ComparisonQuery, version: int | None = None) -> Response:
    with Frame.of(slug, version, query).opened() as board:
        shown = comparisons.compare(board, query.a, query.b)
    return _sent(_figures.of_comparison(shown), shown, "compare")


@pages.get("/benchmarks/<slug>/cost.svg")
@pages.get("/benchmarks/<slug>/v<int:version>/cost.svg")
@pages.input(CostQuery, location="query", arg_name="query")
def cost_svg(slug: str, query: CostQuery, version: int | None = None) -> Response:
    with Frame.of(slug, version, query).opened() as board:
        shown = costs.against(board, query.cost)
    return _sent(_figures.of_costs(shown), shown, "cost")


@pages.get("/benchmarks/<slug>/progress.svg")
@pages.get("/benchmarks/<slug>/v<int:version>/progress.svg")
@pages.input(ViewQuery, location="query", arg_name="query")
def progress_svg(slug: str, query: ViewQuery, version: int | None = None) -> Response:
    with Frame.of(slug, version, query).opened() as board:
        shown = timelines.progress(board)
    return _sent(_figures.of_progress(shown), shown, "progress")


@pages.get("/benchmarks/<slug>/agreement.svg")
@pages.get("/benchmarks/<slug>/v<int:version>/agreement.svg")
@pages.input(AgreementQuery, location="query", arg_name="query")
def agreement_svg(slug: str, query: AgreementQuery, version: int | None = None) -> Response:
    with Frame.of(slug, version, query).opened() as board:
        shown = agreements.between(
            current_site(), board, query.other, query.other_version, visitor()
        )
    return _sent(_figures.of_agreement(shown), shown, "agreement")


@pages.get("/benchmarks/<slug>/graph.svg")
@pages.get("/benchmarks/<slug>/v<int:version>/graph.svg")
@pages.input(GraphQuery, location="query", arg_name="query")
def graph_svg(slug: str, query: GraphQuery, version: int | None = None) -> Response:
    with Frame.of(slug, version, query).opened() as board:
        shown = lead_graphs.of_top(board, query.top)
    return _sent(_figures.of_leads(shown), shown, "graph")


def _sent(figure: _figures.Figure, head: BoardHead, what: str) -> Response:
    return _svg.sent(figure, view_name(head, request.args.get("aggregate"), what))
