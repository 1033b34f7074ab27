"""The figures of one result: its score, its tasks, and the charts that its track describes."""

from collections.abc import Callable, Sequence

from worldboard._plurals import plural
from worldboard.app._pages._axes import Axis, in_quarters
from worldboard.app._pages._figures._captions import INTERVAL, estimate, lines
from worldboard.app._pages._figures._curves import of_curves, of_line
from worldboard.app._pages._figures._shapes import (
    Figure,
    Grid,
    Key,
    Numbers,
    Reading,
    Role,
    Row,
    Rows,
    Tile,
)
from worldboard.app._pages._wording import number
from worldboard.schemas import Benchmark, Result
from worldboard.schemas.notation import interval, score, words
from worldboard.tracks import Chart, CurveChart, Dot, DotChart, GridChart, LineChart, Tally


def of_chart(chart: Chart) -> Figure | None:
    """None for one that is words, a table or a player."""
    match chart:
        case DotChart() if chart.dots:
            return _of_dots(chart)
        case LineChart():
            return of_line(chart)
        case CurveChart():
            return of_curves(chart)
        case GridChart():
            return _of_grid(chart)
        case Tally():
            return _of_tally(chart)
    return None


def of_score(benchmark: Benchmark, result: Result) -> Rows:
    """With its score under each extra condition."""
    axis = in_quarters(*benchmark.score_range)
    ranked = Dot("As on the board", result.score, result.ci, marks=result.runs)
    others = [Dot(it.title, it.score, it.ci, "not ranked", it.runs) for it in result.conditions]
    has_ticks = any(each.marks for each in (ranked, *others))
    return Rows(
        title="Scores by condition" if others else "Score",
        note=f"Ticks are single {plural(benchmark.unit)}." * has_ticks,
        rows=[_row(ranked, axis, score), *(_row(it, axis, score, "muted") for it in others)],
        axis=axis,
        x_label="Score",
        keys=_keys([ranked, *others]),
    )


def of_tasks(benchmark: Benchmark, result: Result) -> Rows:
    axis = in_quarters(*benchmark.score_range)
    dots = (
        Dot(each.task, each.score, detail="" if each.family in each.task else words(each.family))
        for each in sorted(result.tasks, key=lambda task: task.family)
    )
    return Rows(
        title="Scores by task",
        note=f"Each is the mean over the task's {plural(benchmark.unit)}.",
        rows=[_row(dot, axis, score) for dot in dots],
        axis=axis,
        x_label="Score",
    )


def _of_dots(chart: DotChart) -> Rows:
    axis = in_quarters(*chart.axis, percent=chart.percent)
    write = _percentage if chart.percent else score
    behind = [
        (dot.label, write(dot.value), interval(dot.ci, write), ", ".join(map(write, dot.marks)))
        for dot in chart.dots
    ]
    has_ticks = any(dot.marks for dot in chart.dots)
    return Rows(
        title=chart.title,
        note=chart.note,
        rows=[_row(dot, axis, write) for dot in chart.dots],
        axis=axis,
        keys=_keys(chart.dots),
        numbers=Numbers(("Row", "Value", INTERVAL, "Ticks"), behind) if has_ticks else None,
    )


def _percentage(share: float) -> str:
    return f"{share:z.1%}"


def _keys(dots: Sequence[Dot]) -> list[Key]:
    return [Key(INTERVAL, glyph="whisker")] * any(dot.ci for dot in dots)


def _row(dot: Dot, axis: Axis, write: Callable[[float], str], role: Role = "subject") -> Row:
    each = f"Each: {', '.join(map(write, dot.marks))}" * bool(dot.marks)
    reading = Reading(
        axis.share(dot.value),
        lines(dot.label, estimate(dot.value, dot.ci, write), dot.detail, each),
        axis.span(dot.ci),
        role,
        ticks=[axis.share(mark) for mark in dot.marks],
    )
    return Row(
        label=dot.label,
        detail=dot.detail,
        readings=[reading],
        value=write(dot.value),
        remark=interval(dot.ci, write),
    )


def _of_tally(chart: Tally) -> Rows:
    count, axis = len(chart.names), Axis(0, chart.out_of, {n: str(n) for n in (0, chart.out_of)})
    written = f"{count} of {chart.out_of}"
    reading = Reading(axis.share(count), lines(chart.title, written))
    return Rows(
        title=chart.title,
        note=f"{chart.note} They are: {', '.join(chart.names)}." if count else chart.note,
        rows=[Row(label="Count", readings=[reading], value=written)],
        axis=axis,
    )


def _of_grid(chart: GridChart) -> Grid:
    def tile(label: str, column: str, share: float | None) -> Tile:
        where = f"{chart.x_label} {column}"
        if share is None:
            return Tile("\N{EN DASH}", lines(label, f"{where}: not measured"), None)
        text = number(share * chart.out_of) if chart.out_of else f"{share:z.0%}"
        told = f"{text} of {chart.out_of}" if chart.out_of else _percentage(share)
        # Only none and all get the ends of the scale.
        shade = 0 if share <= 0 else 4 if share >= 1 else 1 + int(3 * share - 0.001)
        return Tile(text, lines(label, f"{where}: {told}"), shade)

    return Grid(
        title=chart.title,
        note=chart.note,
        x_label=chart.x_label,
        columns=chart.columns,
        rows=[
            (it.label, [tile(it.label, *at) for at in zip(chart.columns, it.shares, strict=False)])
            for it in chart.rows
        ],
    )
