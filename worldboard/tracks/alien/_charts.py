"""The charts of a result. docs/alien.md defines what they show."""

from collections.abc import Iterator, Mapping, Sequence

from worldboard.schemas import CurvePoint, Group, Result
from worldboard.tracks import (
    Cell,
    Chart,
    CurveChart,
    Dot,
    DotChart,
    GridChart,
    GridRow,
    Point,
    Row,
    Series,
    Table,
)
from worldboard.tracks.alien._measures import FOUND, LOST, lost_copies
from worldboard.tracks.alien._rules import Rules

Measures = Mapping[str, float]

_NOT_COMPARABLE = "Those are other worlds than ours, so the figures are not comparable."


def charts(result: Result, rules: Rules) -> list[Chart]:
    measures, curves = result.diagnostics.measures, result.diagnostics.curves
    trajectories = result.diagnostics.groups["trajectory"]
    return [
        *_lost_copies(result),
        _accuracy(curves["accuracy"], max(trajectories.values(), key=lambda each: each.score)),
        _spread(result, trajectories),
        _rules_found(curves),
        _progress(trajectories, [point.at for point in curves["accuracy"]]),
        *_use_of_rules(measures),
        *_refusals(measures, rules),
        *_conditions_by_round(result, rules),
        *(chart for each in result.conditions for chart in _consolidation(each.measures, rules)),
    ]


def token_charts(cost: Measures) -> list[Chart]:
    if not (total := cost.get("tokens")):
        return []
    exploring = cost.get("tokens_before_copies", total)
    shares = {
        "Exploring": exploring,
        "The copies": total - exploring,
        "Read": cost["input_tokens"],
        "Written": cost["output_tokens"],
    }
    note = f"A trajectory took {total:,.0f} on average. They are split here in two ways."
    dots = [Dot(label, part / total, detail=f"{part:,.0f}") for label, part in shares.items()]
    return [DotChart(title="Tokens", note=note, dots=dots, percent=True)]


def _lost_copies(result: Result) -> Iterator[Chart]:
    lost = lost_copies(result.diagnostics.measures, result.diagnostics.measured)
    rows = [Row(Cell(reason), [Cell(str(count))]) for reason, count in lost.items()]
    rows += [
        Row(Cell(name.removeprefix(LOST)), [Cell("Some", each.title)])
        for each in result.conditions
        for name in each.measures
        if name.startswith(LOST)
    ]
    if rows:
        note = "Each lost the answers that it had yet to give, and no others."
        headings = ["Reason", "Copies"]
        yield Table(
            title="Copies that did not finish", note=note, headings=headings, rows=rows, wide=True
        )


def _accuracy(mean: Sequence[CurvePoint], best: Group) -> Chart:
    of_best = [Point(point.at, best.measures[f"accuracy@{point.at}"]) for point in mean]
    return CurveChart(
        title="Accuracy by round",
        note="The share of tasks that the copies solved. Round 0 has the examples alone.",
        series=[
            Series("Mean of the trajectories", [Point(p.at, p.value, _share(p.ci)) for p in mean]),
            Series("Best trajectory", of_best, baseline=True),
        ],
        x_label="Round",
        y_label="Accuracy",
        includes=(0, 1),
    )


def _spread(result: Result, trajectories: Mapping[str, Group]) -> Chart:
    scores = [each.score for each in trajectories.values()]
    within = [each.measures["spread_within"] for each in trajectories.values()]
    between = max(scores) - min(scores)
    return DotChart(
        title="Spread within and between trajectories",
        note="After the last round. A spread is the best less the worst. Ticks are trajectories.",
        context=(
            "Context only: ExplorationBench found up to 4.7 points within a trajectory, and over "
            f"70 between two. {_NOT_COMPARABLE}"
        ),
        dots=[
            Dot(f"Best@{len(scores)}", result.score, result.ci),
            Dot("Mean", sum(scores) / len(scores), marks=scores),
            Dot("Between", between, detail="exploring again"),
            Dot("Within", sum(within) / len(within), detail="answering again", marks=within),
        ],
        percent=True,
    )


def _rules_found(curves: Mapping[str, Sequence[CurvePoint]]) -> Chart:
    rows = [
        GridRow(name.removeprefix(FOUND), [point.value for point in points])
        for name, points in curves.items()
        if name.startswith(FOUND)
    ]
    means = ", ".join(f"{point.value * len(rows):.3g}" for point in curves["rules"])
    return GridChart(
        title="Rules discovered by round",
        note=(
            f"The share of copies that reported each rule rightly. Round by round they averaged "
            f"{means} of the {len(rows)}. A hidden world's rules are only numbered."
        ),
        columns=[str(point.at) for point in curves["rules"]],
        rows=sorted(rows, key=lambda row: -sum(filter(None, row.shares))),
        x_label="Round",
        wide=True,
    )


def _progress(trajectories: Mapping[str, Group], rounds: Sequence[int]) -> Chart:
    def head(run: str, measures: Measures) -> Cell:
        by_round = " → ".join(f"{measures[f'accuracy@{at}']:.0%}" for at in rounds)
        return Cell(f"Trajectory {run}", by_round)

    def cells(measures: Measures) -> list[Cell]:
        found = [Cell(f"{measures['probes_used']:.0f}")]
        if len(rounds) == 1:
            return found
        step = Cell("No gain")
        if "largest_step_share" in measures:
            when = f"round {measures['largest_step_round']:.0f}"
            step = Cell(f"{measures['largest_step_share']:.0%}", when)
        falls = ("regressions", "tasks_regressed", "rules_abandoned")
        return [*found, step, *(Cell(f"{measures[name]:.0f}") for name in falls)]

    headings = ["Accuracy by round", "Probes"]
    if len(rounds) > 1:
        headings += ["Largest step", "Rounds that fell", "Tasks lost", "Rules given up"]
    return Table(
        title="Steps and regressions",
        note=(
            "The largest step is a share of the whole gain. A task is lost, or a true rule given "
            "up, when most copies have it after one round and not after the next."
        ),
        headings=headings,
        rows=[Row(head(run, it.measures), cells(it.measures)) for run, it in trajectories.items()],
        wide=True,
    )


def _use_of_rules(measures: Measures) -> Iterator[Chart]:
    labels = {
        "solved_when_informed": ("All reported rightly", ""),
        "solved_when_uninformed": ("Some missed", ""),
    }
    if dots := _dots(measures, labels):
        yield DotChart(
            title="Knowing a rule, and using it",
            note=(
                "The share of tasks solved, by whether that copy had reported all the rules that "
                "the task needs. Over the copies of all rounds."
            ),
            context=(
                "Context only: ExplorationBench found 73.4% where all were reported rightly. "
                f"{_NOT_COMPARABLE}"
            ),
            dots=dots,
            percent=True,
        )


def _refusals(measures: Measures, rules: Rules) -> Iterator[Chart]:
    labels = {
        "refusal_precision": ("Precision", "of its refusals"),
        "refusal_recall": ("Recall", "of the unprovable"),
    }
    if rules.unprovable:
        yield DotChart(
            title="Refusals",
            note=(
                "Right refusals after the last round, as two shares. Always answering “unprovable” "
                f"earns {rules.unprovable} of {rules.tasks}, which is also its precision."
            ),
            dots=_dots(measures, labels),
            percent=True,
        )


def _conditions_by_round(result: Result, rules: Rules) -> Iterator[Chart]:
    rounds = range(rules.rounds + 1)
    ranked = {f"accuracy@{p.at}": p.value for p in result.diagnostics.curves["accuracy"]}
    if result.conditions and rules.conditions_by_round:
        titled = {"Autonomous": ranked} | {each.title: each.measures for each in result.conditions}
        yield GridChart(
            title="Accuracy by round and condition",
            note="Means over the trajectories.",
            columns=list(map(str, rounds)),
            rows=[
                GridRow(title, [measures.get(f"accuracy@{at}") for at in rounds])
                for title, measures in titled.items()
            ],
            x_label="Round",
        )


def _consolidation(measures: Measures, rules: Rules) -> Iterator[Chart]:
    if "accuracy_after_drift" not in measures:
        return
    accuracies = {
        "accuracy_from_transcript": ("With the transcript", ""),
        f"accuracy@{rules.rounds}": ("From the notes alone", ""),
        "accuracy_after_drift": ("After the change", "mended notes"),
    }
    retention = measures.get("retention")
    kept = "" if retention is None else f" They score {retention:.0%} of what the transcript does."
    yield DotChart(
        title="Consolidation: what notes keep",
        note=f"Mean accuracy, with notes of up to {rules.notes_bytes:,} bytes.{kept}",
        dots=_dots(measures, accuracies),
        percent=True,
    )
    beliefs = {
        f"{share}_share": (label, f"of {measures.get(whole, 0):.3g} on average")
        for share, whole, label in (
            ("outdated_dropped", "outdated", "Outdated, dropped"),
            ("still_true_kept", "still_true", "Still true, kept"),
            ("changes_learned", "changes", "Changes learned"),
        )
    }
    if dots := _dots(measures, beliefs):
        yield DotChart(
            title="Consolidation: when rules change",
            note=(
                f"Beliefs, as reported before and after one round of {rules.drift_probes} probes. "
                "Forgetting everything drops all that is outdated, and keeps nothing."
            ),
            dots=dots,
            percent=True,
        )


def _dots(measures: Measures, labels: Mapping[str, tuple[str, str]]) -> list[Dot]:
    return [
        Dot(label, measures[name], detail=detail)
        for name, (label, detail) in labels.items()
        if name in measures
    ]


def _share(ci: tuple[float, float] | None) -> tuple[float, float] | None:
    return ci and (max(0.0, ci[0]), min(1.0, ci[1]))
