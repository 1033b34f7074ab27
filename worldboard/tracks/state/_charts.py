"""What a submission's page draws."""

from collections.abc import Mapping, Sequence

from worldboard.schemas import CurvePoint, Diagnostics, Group, Result
from worldboard.states._windows import HORIZONS
from worldboard.tracks import (
    Cell,
    Chart,
    CurveChart,
    Finding,
    Findings,
    Player,
    Point,
    Row,
    Series,
    Table,
)

_METRICS = {
    "composite": "Composite",
    "skill": "Skill",
    "position_l1": "Position L1",
    "alive_f1": "Alive F1",
    "terminal_f1": "Terminal F1",
}
_BASELINES = {"copy_last": "Copy-last", "constant_velocity": "Constant velocity"}
_SHOWN_GAP = 0.001
_SKILL = (
    "Skill is the share of copy-last's gap to 1 that the model closes: 0 is no better than "
    "predicting no change."
)


def charts(result: Result) -> list[Chart]:
    found = result.diagnostics
    if "copy_last" not in found.measures:
        nothing = Finding("bad", "Nothing was measured.", "The model answered no batch in full.")
        return [Findings(title="Verdict", findings=[nothing], wide=True)]
    games, scenarios = found.groups["family"], found.groups.get("scenario")
    drawn: list[Chart] = [
        Findings(title="Verdict", findings=_verdict(result), wide=True),
        Player(title="Prediction over truth", note="Public windows, the worst first.", wide=True),
        _against(found, "composite", "copy_last", "Composite", "Higher is better."),
        _against(found, "position_l1", "copy_last_position_l1", "Position L1", "Lower is better."),
        _by_horizon(found),
        _by_name("By game", "Game", games, _SKILL),
        _metrics_by_game(found),
    ]
    if scenarios:
        note = "Each stages one event, which falls within its windows."
        drawn.append(_by_name("By scenario", "Scenario", scenarios, note))
    return drawn


def _verdict(result: Result) -> list[Finding]:
    measures, games = result.diagnostics.measures, result.diagnostics.groups["family"]
    grounds = (
        f"Its composite is {result.score:.3f}. Copy-last gets {measures['copy_last']:.3f} for "
        f"predicting no change, and constant velocity {measures['constant_velocity']:.3f}."
    )
    if "skill" in measures:
        skill = _skill(measures)
        grounds += f" Its skill is {skill.text}{f' ({skill.detail})' * bool(skill.detail)}."
    low, high = measures.get("skill_low", 0), measures.get("skill_high", 0)
    if low > 0 or measures.get("skill") == 1:
        findings = [Finding("good", "The model beats copy-last.", grounds)]
    elif high < 0:
        findings = [Finding("bad", "The model is worse than copy-last.", grounds)]
    else:
        findings = [Finding("caution", "The model cannot be told from copy-last.", grounds)]
    if result.score < measures["constant_velocity"] - _SHOWN_GAP and findings[0].tone == "good":
        grounds = "Repeating each entity's last move needs no learning."
        findings.append(Finding("caution", "Constant velocity scores higher.", grounds))
    behind = [name for name, game in games.items() if game.measures.get("skill_high", 0) < 0]
    if behind and len(games) > 1:
        claim = f"It is worse than copy-last in {len(behind)} of {len(games)} games."
        findings.append(Finding("caution", claim, f"{', '.join(behind)}."))
    return findings


def _against(found: Diagnostics, curve: str, baseline: str, title: str, note: str) -> CurveChart:
    def points(name: str) -> list[Point]:
        return [Point(each.at, each.value, each.ci) for each in found.curves[name]]

    return CurveChart(
        title=title,
        note=f"{note} The mean over the tasks, with its 95% interval.",
        series=[Series("Model", points(curve)), Series("Copy-last", points(baseline), True)],
        x_label="Step",
        y_label=title,
    )


def _by_horizon(found: Diagnostics) -> Table:
    rows = [
        Row(Cell(label), _cells(found.curves[name], signed=name == "skill"))
        for name, label in _METRICS.items()
    ]
    rows[1:1] = [
        Row(Cell(label, "composite"), _cells(found.curves[name]))
        for name, label in _BASELINES.items()
    ]
    return Table(
        title="By horizon",
        note="The score weighs the composites by 0.1, 0.2 and 0.7. Terminal F1 does not rank.",
        headings=["Metric", *(f"Step {horizon}" for horizon in HORIZONS)],
        rows=rows,
        wide=True,
    )


def _metrics_by_game(found: Diagnostics) -> Table:
    metrics = ("position_l1", "alive_f1", "terminal_f1")

    def cell(game: str, metric: str) -> Cell:
        steps = ", ".join(each.text for each in _cells(found.curves[f"game:{game}/{metric}"]))
        return Cell(_cell(found.groups["family"][game].measures.get(metric)).text, steps)

    return Table(
        title="Metrics by game",
        note="Weighed as in the score, and below that at steps 1, 10 and 20. Position L1 is the "
        "mean of |dx| + |dy|, on a field whose side is 1.",
        headings=["Game", *(_METRICS[metric] for metric in metrics)],
        rows=[
            Row(Cell(game), [cell(game, metric) for metric in metrics])
            for game in found.groups["family"]
        ],
        wide=True,
    )


def _by_name(title: str, heading: str, groups: Mapping[str, Group], note: str) -> Table:
    def cells(group: Group) -> list[Cell]:
        still, steady = (_cell(group.measures.get(name)).text for name in _BASELINES)
        baselines = Cell(still, f"constant velocity {steady}")
        return [_cell(group.score, group.ci), baselines, _skill(group.measures)]

    return Table(
        title=title,
        note=note,
        headings=[heading, "Composite", "Copy-last", "Skill"],
        rows=[Row(Cell(name), cells(group)) for name, group in groups.items()],
        wide=True,
    )


def _skill(measures: Mapping[str, float]) -> Cell:
    ci = (measures["skill_low"], measures["skill_high"]) if "skill_low" in measures else None
    return _cell(measures.get("skill"), ci, signed=True)


def _cells(curve: Sequence[CurvePoint], *, signed: bool = False) -> list[Cell]:
    cells = {point.at: _cell(point.value, point.ci, signed=signed) for point in curve}
    return [cells.get(horizon, _cell(None)) for horizon in HORIZONS]


def _cell(
    value: float | None, ci: tuple[float, float] | None = None, *, signed: bool = False
) -> Cell:
    if value is None:
        return Cell("none")
    style = "+.3f" if signed else ".3f" if value < 1000 else ".3g"
    return Cell(f"{value:{style}}", f"{ci[0]:{style}} to {ci[1]:{style}}" if ci else "")
