"""Asks a benchmark's track for the charts of a result."""

from collections.abc import Mapping, Sequence

from apiflask import APIBlueprint

from worldboard.app._current import current_site
from worldboard.app._pages._curves import plot_of
from worldboard.errors import NotFoundError
from worldboard.schemas import Benchmark, Result
from worldboard.store import benchmarks
from worldboard.tracks import Chart, get_track

pages = APIBlueprint("charts", __name__, enable_openapi=False)
pages.add_app_template_global(plot_of)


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
