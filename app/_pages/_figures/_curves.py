"""Lays a track's curves out on axes that fit them."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby, pairwise

from worldboard.app._pages._axes import Axis, in_quarters
from worldboard.app._pages._figures._captions import INTERVAL, estimate, lines
from worldboard.app._pages._figures._shapes import Key, Mark, Numbers, Path, Plot, Role, Step
from worldboard.app._pages._wording import number
from worldboard.schemas.notation import interval, score
from worldboard.tracks import CurveChart, LineChart, Point, Series

_MOST_DOTS = 12
_SUBJECTS: Sequence[Role] = ("subject", "third", "fourth")
_BASELINES: Sequence[Role] = ("rival", "muted")


def of_line(chart: LineChart) -> Plot:
    x, y = in_quarters(*chart.x_axis), in_quarters(*reversed(chart.y_axis))
    written = [(number(at), score(value)) for at, value in chart.points]
    places = [(x.share(at), y.share(value)) for at, value in chart.points]
    tips = (lines(f"{chart.x_label}: {at}", f"{chart.y_label}: {value}") for at, value in written)
    return Plot(
        title=chart.title,
        note=chart.note,
        x=x,
        y=y,
        x_label=chart.x_label,
        y_label=chart.y_label,
        lines=[Path(places)] if places else (),
        marks=list(map(Mark, places, tips)),
        numbers=Numbers((chart.x_label, chart.y_label), written),
    )


def of_curves(chart: CurveChart) -> Plot | None:
    """None if it has no point."""
    subjects, baselines = cycle(_SUBJECTS), cycle(_BASELINES)
    cast = [(it, next(baselines if it.baseline else subjects)) for it in chart.series if it.points]
    if not cast:
        return None
    by_step = [{point.at: point for point in series.points} for series, _ in cast]
    rows = {at: [each.get(at) for each in by_step] for at in sorted(set().union(*by_step))}
    x, y = _steps_axis(list(rows)), _values_axis(chart)
    baselines_last = sorted(cast, key=lambda each: each[0].baseline)
    paths = [
        Path([(x.share(point.at), y.share(point.value)) for point in series.points], role)
        for series, role in baselines_last
    ]
    areas = [band for series, role in baselines_last for band in _bands(series, role, x, y)]
    shaded, drawn = chart.shaded, [series for series, _ in cast]
    return Plot(
        title=chart.title,
        note=chart.note,
        x=x,
        y=y,
        x_label=chart.x_label,
        y_label=chart.y_label,
        lines=paths,
        areas=areas,
        marks=[
            Mark(place, role=path.role)
            for path in paths
            if len(path.places) <= _MOST_DOTS
            for place in path.places
        ],
        steps=list(_steps(chart.x_label, drawn, rows, x)),
        stretch=x.span(shaded and (shaded[0] - 0.5, shaded[1] + 0.5)),
        keys=[
            *(Key(series.label, role, "line") for series, role in cast),
            *[Key(INTERVAL, "muted", "area")] * bool(areas),
            *[Key(chart.shaded_label, glyph="stretch")] * bool(shaded),
        ],
        numbers=Numbers(
            [chart.x_label, *(series.label for series in drawn)],
            [[str(at), *map(_cell, points)] for at, points in rows.items()],
        ),
    )


def _cell(point: Point | None) -> str:
    if point is None:
        return ""
    return f"{score(point.value)} ({interval(point.ci)})" if point.ci else score(point.value)


def _steps(
    label: str, drawn: Sequence[Series], rows: dict[int, list[Point | None]], x: Axis
) -> Iterator[Step]:
    """Each reaches halfway to the next, so that every part of the plot tells something."""
    places = [x.share(at) for at in rows]
    edges = [0, *((a + b) / 2 for a, b in pairwise(places)), 1]
    for index, (at, points) in enumerate(rows.items()):
        pairs = zip(drawn, points, strict=True)
        said = (f"{series.label}: {estimate(it.value, it.ci)}" for series, it in pairs if it)
        yield Step(edges[index], edges[index + 1], lines(f"{label}: {at}", *said))


def _steps_axis(steps: Sequence[int]) -> Axis:
    first, last = steps[0], steps[-1]
    every = max(1, int(_round_step((last - first) / 8, (1, 2, 5, 10))))
    marked = [at for at in steps if at == first or (at % every == 0 and at - first >= every / 2)]
    # A step owns half a unit on either side, so that a stretch of one step has a width.
    return Axis(first - 0.5, last + 0.5, {at: str(at) for at in marked})


def _values_axis(chart: CurveChart) -> Axis:
    """Round values that span the curves and their bands."""
    points = [point for series in chart.series for point in series.points]
    values = [*chart.includes, *(v for point in points for v in (point.value, *(point.ci or ())))]
    low, high = min(values), max(values) if chart.top is None else chart.top
    if high - low < 1e-9:
        high = low + 1
    step = _round_step((high - low) / 6, (1, 2, 2.5, 5, 10))
    # The slack keeps a value that is round but for its last bit from adding a level.
    bottom, top = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    levels = [count * step for count in range(bottom, top + 1)]
    return Axis(levels[-1], levels[0], {level: f"{level:z.6g}" for level in levels})


def _round_step(least: float, factors: Sequence[float]) -> float:
    power = 10.0 ** math.floor(math.log10(least)) if least > 0 else 1.0
    return next((f * power for f in factors if f * power >= least), 10 * power)


def _bands(series: Series, role: Role, x: Axis, y: Axis) -> Iterator[Path]:
    for _, stretch in groupby(series.points, key=lambda point: point.ci is None):
        ends = [(float(point.at), point.ci) for point in stretch if point.ci]
        # The band of a lone point would have no width.
        if len(ends) == 1:
            ends = [(ends[0][0] + side, ends[0][1]) for side in (-0.02, 0.02)]
        if edge := [(at, ci[1]) for at, ci in ends] + [(at, ci[0]) for at, ci in ends[::-1]]:
            yield Path([(x.share(at), y.share(value)) for at, value in edge], role)
