"""The charts of submissions, snapshots and changes as SVG files, for whoever sees their pages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from apiflask import APIBlueprint
from flask import Response, url_for
from pydantic import BaseModel, Field

from worldboard.app._api._versions import ChangesQuery
from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.app._pages import _figures, _svg
from worldboard.errors import ConflictError, NotFoundError
from worldboard.schemas import Benchmark, Result, Submission
from worldboard.store.submitting import status
from worldboard.store.versions import benchmarks, history, snapshots
from worldboard.tracks import Chart, get_track

pages = APIBlueprint("charts", __name__, enable_openapi=False)
pages.record_once(lambda state: state.app.jinja_env.globals.update(figures=_figures))


class _TopQuery(BaseModel):
    top: int = Field(default=20, ge=1, le=100)


@pages.app_template_global()
def charts_of(
    benchmark: Benchmark, result: Result, cost: Mapping[str, float] | None = None
) -> Sequence[Chart]:
    try:
        track = get_track(benchmark.track)
    except NotFoundError:
        # A page stays at its address after the package that brought its track is removed.
        return ()
    site = current_site()
    with site.reading() as session:
        version = benchmarks.find_any(session, benchmark.slug, benchmark.version)
    rules = benchmarks.manifest_of(site, version).rules
    return [*track.charts(result, rules), *track.cost_charts(cost or {})]


@pages.app_template_global()
def chart_addresses(id: str, charts: Sequence[Chart]) -> list[str]:
    return [url_for("charts.diagnostic", id=id, position=each) for each in range(len(charts))]


@pages.get("/submissions/<id>/charts/<int:position>.svg")
def diagnostic(id: str, position: int) -> Response:
    submission, benchmark, result = _scored(id)
    charts = charts_of(benchmark, result, submission.cost)
    figure = _figures.of_chart(charts[position]) if position < len(charts) else None
    if figure is None:
        raise NotFoundError(f"Submission {id} has no chart {position}. Its page links to each.")
    return _sent(figure, submission, benchmark)


@pages.get("/submissions/<id>/score.svg")
def score(id: str) -> Response:
    submission, benchmark, result = _scored(id)
    return _sent(_figures.of_score(benchmark, result), submission, benchmark)


@pages.get("/submissions/<id>/tasks.svg")
def tasks(id: str) -> Response:
    submission, benchmark, result = _scored(id)
    return _sent(_figures.of_tasks(benchmark, result), submission, benchmark)


@pages.get("/snapshots/<id>/ranking.svg")
@pages.input(_TopQuery, location="query", arg_name="query")
def snapshot(id: str, query: _TopQuery) -> Response:
    taken = snapshots.get(current_site(), id)
    figure = _figures.of_ranking(taken.board, query.top)
    source = f"{figure.source}\n{taken.label}, as it stood on {taken.taken_at:%Y-%m-%d}"
    return _svg.sent(replace(figure, source=source), taken.board.benchmark, "snapshot", id)


@pages.get("/benchmarks/<slug>/changes.svg")
@pages.input(ChangesQuery, location="query", arg_name="query")
def changes(slug: str, query: ChangesQuery) -> Response:
    found = history.changes(current_site(), slug, query.old, query.new, visitor())
    between = f"v{found.old.version} to v{found.new.version}"
    return _svg.sent(_figures.of_changes(found), slug, between)


def _scored(id: str) -> tuple[Submission, Benchmark, Result]:
    site = current_site()
    submission = status.get(site, id, visitor())
    if submission.result is None:
        raise ConflictError(f"Submission {id} has no score, so it has no chart. Its page says why.")
    benchmark = benchmarks.get(site, submission.benchmark, submission.version, visitor())
    return submission, benchmark, submission.result


def _sent(figure: _figures.Figure, submission: Submission, benchmark: Benchmark) -> Response:
    board = f"{benchmark.slug} v{benchmark.version}"
    source = f"{submission.name} ({submission.team}) on {board}"
    source += " · public data" * (not benchmark.hidden)
    return _svg.sent(replace(figure, source=source), submission.name, board, figure.title)
