"""From the outcomes of episodes to a result. The server and `worldboard run` both use this."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from worldboard import stats
from worldboard.schemas import (
    ConditionScore,
    CurvePoint,
    Diagnostics,
    Group,
    Loss,
    Outcome,
    Result,
    TaskScore,
)
from worldboard.tracks import (
    MEAN_OF_RUNS,
    SPREAD_OF_RUNS,
    Aggregation,
    Condition,
    Episode,
    Manifest,
    Part,
    Split,
    Track,
    get_track,
)

_Key = TypeVar("_Key", str, tuple[str, str], tuple[str, int])
_Value = TypeVar("_Value")
_Played = Sequence[tuple[Episode, Outcome]]

_CURVE_POINT = re.compile(r"(?P<curve>.+)@(?P<at>[0-9]+)")
"""A measure named "error@5" is the curve "error" at 5."""
_CURVE_REPS = 1000
"""A result may have hundreds of points, and their bands are drawn and never ranked on."""


@dataclass(frozen=True)
class Summary:
    result: Result
    scores: list[list[float]]
    """[runs][tasks], which is what a board is ranked on."""


@dataclass(frozen=True)
class _Mark:
    """The score of one run of one task, and the episode that gave it."""

    part: Part
    score: float
    episode: Episode
    outcome: Outcome


def summarise(
    manifest: Manifest,
    outcomes: Mapping[int, Outcome],
    split: Split | None = None,
    conditions: Collection[str] = (),
) -> Summary:
    """`outcomes` is by position in the manifest, and holds all of `split`, or of the ranked one.

    It also holds all the episodes of the `conditions` that the result is to have.
    """
    track, split = get_track(manifest.track), split or manifest.ranked_split
    rule = track.aggregation

    def judged(condition: str | None) -> _Played:
        return [
            (manifest.episodes[at], outcomes[at]) for at in manifest.positions(split, condition)
        ]

    played = judged(None)
    marks = _marks(track, played, manifest.rules)
    scores = _table(marks)
    overall = estimate(scores, rule.aggregate, rule)
    families = {mark.part.task: mark.part.family for mark in marks}
    tasks = [
        TaskScore(task=task, family=family, score=fmean(runs))
        for (task, family), *runs in zip(families.items(), *scores, strict=True)
    ]
    measures = _measures(played)
    extras = [(each, judged(each.name)) for each in manifest.conditions if each.name in conditions]
    result = Result(
        score=overall.value,
        ci=overall.ci,
        tasks=tasks,
        diagnostics=Diagnostics(
            episodes=len(played),
            families=_means(_collect((task.family, task.score) for task in tasks)),
            lost=_losses(played),
            measures=_means(measures) | _measures_of_runs(scores, rule),
            measured={name: len(values) for name, values in measures.items()},
            curves=_curves(played, rule),
            groups=_groups(marks, rule),
        ),
        runs=list(map(fmean, scores)) if rule.over == "runs" else [],
        conditions=[_condition(track, *extra, manifest.rules) for extra in extras],
    )
    everything = [*played, *(pair for _, pairs in extras for pair in pairs)]
    return Summary(track.refine(result, everything, manifest.rules), scores)


def estimate(table: ArrayLike, aggregate: str, rule: Aggregation) -> stats.Estimate:
    """Of a table of a track's scores. Results and boards both use it, and so agree."""
    found = stats.estimate(table, aggregate, bounds=rule.bounds, over=rule.over)
    if found.ci is None or aggregate == "optimality_gap":
        return found
    return stats.Estimate(found.value, max(found.ci[0], rule.floor), min(found.ci[1], rule.ceiling))


def _marks(track: Track, played: _Played, rules: Mapping[str, Any]) -> list[_Mark]:
    return [
        _Mark(part, score, episode, outcome)
        for (episode, outcome), pooled in zip(played, track.pool(played, rules), strict=True)
        for part, score in zip(
            episode.scored, outcome.parts or [pooled] * len(episode.scored), strict=True
        )
    ]


def _table(marks: Sequence[_Mark]) -> list[list[float]]:
    score_of = {(mark.part.task, mark.episode.run): mark.score for mark in marks}
    tasks = dict.fromkeys(task for task, _ in score_of)
    return [[score_of[task, run] for task in tasks] for run in sorted({run for _, run in score_of})]


def _losses(played: _Played) -> list[Loss]:
    faults = Counter(outcome.fault for _, outcome in played if outcome.fault)
    return [Loss(reason=reason, episodes=count) for reason, count in faults.most_common()]


def _measures_of_runs(table: Sequence[Sequence[float]], rule: Aggregation) -> dict[str, float]:
    if rule.over != "runs":
        return {}
    runs = list(map(fmean, table))
    return {MEAN_OF_RUNS.measure: fmean(runs), SPREAD_OF_RUNS.measure: max(runs) - min(runs)}


def _condition(
    track: Track, condition: Condition, played: _Played, rules: Mapping[str, Any]
) -> ConditionScore:
    rule, scores = track.aggregation, _table(_marks(track, played, rules))
    overall = estimate(scores, rule.aggregate, rule)
    measures = _collect(pair for _, outcome in played for pair in outcome.measures.items())
    return ConditionScore(
        name=condition.name,
        title=condition.title,
        score=overall.value,
        ci=overall.ci,
        runs=list(map(fmean, scores)),
        episodes=len(played),
        lost=_losses(played),
        measures=_means(measures) | _measures_of_runs(scores, rule),
    )


def _groups(marks: Sequence[_Mark], rule: Aggregation) -> dict[str, dict[str, Group]]:
    members = _collect(
        (label, mark)
        for mark in marks
        for label in {**mark.part.groups, "family": mark.part.family}.items()
    )
    groups: dict[str, dict[str, Group]] = {}
    for (grouping, name), own in members.items():
        groups.setdefault(grouping, {})[name] = _group(own, rule)
    return groups


def _group(marks: Sequence[_Mark], rule: Aggregation) -> Group:
    # In the manifest's order, so that a group of all tasks gets the result's own interval.
    by_task = defaultdict(list)
    for mark in marks:
        by_task[mark.part.task].append(mark.score)
    # An episode with parts measures all of them at once, which tells nothing of a few.
    measures = _means(_measures([(m.episode, m.outcome) for m in marks if not m.episode.parts]))
    ci = None
    # A group that holds only some runs of a task makes no table to resample.
    if len({len(runs) for runs in by_task.values()}) == 1:
        table = list(zip(*by_task.values(), strict=True))
        ci = estimate(table, "mean", rule).ci
        measures |= _measures_of_runs(table, rule)
    return Group(
        score=fmean(mark.score for mark in marks),
        ci=ci,
        episodes=len({(mark.episode.task, mark.episode.run) for mark in marks}),
        measures=measures,
    )


def _measures(played: _Played) -> dict[str, list[float]]:
    return _collect(
        (name, value)
        for _, outcome in played
        for name, value in outcome.measures.items()
        if not _CURVE_POINT.fullmatch(name)
    )


def _curves(played: _Played, rule: Aggregation) -> dict[str, list[CurvePoint]]:
    points = _collect(
        ((point["curve"], int(point["at"])), (episode.task, value))
        for episode, outcome in played
        for name, value in outcome.measures.items()
        if (point := _CURVE_POINT.fullmatch(name))
    )
    return _collect((curve, _point(at, values, rule)) for (curve, at), values in points.items())


def _point(at: int, values: Sequence[tuple[str, float]], rule: Aggregation) -> CurvePoint:
    by_task, pooled = _collect(values).values(), [value for _, value in values]
    # An interval of equal values is stretched as for scores from 0 to 1, and a measure is no score.
    if len(set(pooled)) == 1:
        return CurvePoint(at=at, value=pooled[0], episodes=len(pooled))
    # Tasks that lack the point in some runs make no table, so their episodes are pooled.
    is_table = len({len(runs) for runs in by_task}) == 1
    table = list(zip(*by_task, strict=True)) if is_table else [(value,) for value in pooled]
    # A gap to the best score, or a best run, means nothing for a measure in other units.
    aggregate = "mean" if rule.aggregate in ("optimality_gap", "best_run") else rule.aggregate
    found = stats.estimate(table, aggregate, _CURVE_REPS, over=rule.over)
    # fmean is exact, so the value does not depend on the order of the episodes.
    value = fmean(pooled) if aggregate == "mean" else found.value
    return CurvePoint(at=at, value=value, episodes=len(pooled), ci=found.ci)


def _collect(pairs: Iterable[tuple[_Key, _Value]]) -> dict[_Key, list[_Value]]:
    """The values under each key, with the keys sorted."""
    values = defaultdict(list)
    for key, value in pairs:
        values[key].append(value)
    return {key: values[key] for key in sorted(values)}


def _means(values: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {name: fmean(each) for name, each in values.items()}
