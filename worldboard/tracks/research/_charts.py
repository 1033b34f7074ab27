"""The charts of a result: the gain, where it comes from, and when."""

from collections.abc import Iterator, Mapping, Sequence

from worldboard.schemas import CurvePoint, Result
from worldboard.tracks import (
    Cell,
    Chart,
    CurveChart,
    Finding,
    Findings,
    Point,
    Row,
    Series,
    Table,
)
from worldboard.tracks.research._rules import Rules

_SHOWN_GAP = 0.001
_MISHAPS = {
    "overran": "was stopped at the end of its budget",
    "agent_lost": "crashed or hung after it had started work",
    "fell_back": "left a broken model, so an earlier one was scored",
}


def charts(result: Result, rules: Rules) -> Sequence[Chart]:
    diagnostics = result.diagnostics
    if "progress" not in diagnostics.curves:
        return ()
    curves, starter = diagnostics.curves, diagnostics.measures.get("starter")
    progress = [_series("The agent's model", curves["progress"])]
    if starter is not None:
        level = [Point(point.at, starter) for point in curves["progress"]]
        progress.append(Series("The starter, after the whole budget", level, baseline=True))
    rival = ("starter", "The starter") if "starter" in curves else ("copy_last", "Copy-last")
    horizons = [_series(rival[1], curves[rival[0]], baseline=True)]
    if "model" in curves:
        horizons.insert(0, _series("The agent's model", curves["model"]))
    return [
        Findings(title="Did the research help?", findings=[*_findings(result, rules)], wide=True),
        CurveChart(
            title="Progress over the budget",
            note="The composite of the last model saved by then. Until there is one, copy-last's.",
            series=progress,
            x_label=f"Percent of {rules.budget_seconds:g} s",
            y_label="Composite",
        ),
        CurveChart(
            title="By horizon",
            note="The composite of the models that were scored, open loop.",
            series=horizons,
            x_label="Step",
            y_label="Composite",
        ),
        *(_table(result, grouping) for grouping in ("game", "starter")),
    ]


def _series(label: str, points: Sequence[CurvePoint], *, baseline: bool = False) -> Series:
    drawn = [Point(each.at, each.value, None if baseline else each.ci) for each in points]
    return Series(label, drawn, baseline)


def _findings(result: Result, rules: Rules) -> Iterator[Finding]:
    measures, measured = result.diagnostics.measures, result.diagnostics.measured
    yield _on_the_gain(measures, rules)
    if result.score <= measures["copy_last"]:
        yield Finding(
            "bad",
            "Its models are no better than predicting no change.",
            f"Copying the last frame scores {measures['copy_last']:.3f}.",
        )
    if "starter" in measures and measures["starter"] <= measures["copy_last"] + _SHOWN_GAP:
        yield Finding(
            "caution",
            "The unchanged starter is no better than predicting no change.",
            "It had too little time to learn, so a gain over it says little. Give a longer budget, "
            "or a quieter worker.",
        )
    episodes = result.diagnostics.episodes
    if "starter" in measured and (lacking := episodes - measured["starter"]):
        yield Finding(
            "caution",
            f"{lacking} of {episodes} episodes have no starter of their own.",
            "The agent quit or ran nothing, or the starter left no model. Other runs stand in.",
        )
    for name, what in _MISHAPS.items():
        if count := round(measures[name] * measured[name]):
            yield Finding("caution", f"In {count} of {episodes} episodes the agent {what}.")


def _on_the_gain(measures: Mapping[str, float], rules: Rules) -> Finding:
    if "gain" not in measures:
        why = "It left no model within the budget." if rules.control else "This version runs none."
        return Finding("plain", "There is no unchanged starter to compare with.", why)
    low, high = measures.get("gain_low"), measures.get("gain_high")
    gain = f"The gain is {measures['gain']:+.4f}"
    if low is None or high is None:
        return Finding("plain", "There are too few runs to tell.", f"{gain}, with no interval.")
    grounds = f"{gain}, with a 95% interval from {low:+.4f} to {high:+.4f}."
    if low > 0:
        return Finding("good", "It beats the unchanged starter at the same budget.", grounds)
    if high < 0:
        return Finding("bad", "It does worse than the unchanged starter.", grounds)
    return Finding("plain", "It cannot be told from the unchanged starter.", grounds)


def _table(result: Result, grouping: str) -> Table:
    rows = []
    for name, group in result.diagnostics.groups[grouping].items():
        starter, copy_last = group.measures.get("starter"), group.measures.get("copy_last")
        figures = (
            f"{group.score:.3f}",
            "not measured" if starter is None else f"{group.score - starter:+.3f}",
            "not measured" if copy_last is None else f"{copy_last:.3f}",
        )
        rows.append(Row(Cell(name), [*map(Cell, figures)]))
    headings = (grouping.capitalize(), "Composite", "Gain", "Copy-last")
    return Table(title=f"By {grouping}", headings=headings, rows=rows)
