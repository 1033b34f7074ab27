"""From the outcomes of episodes to a result. The server and `worldboard run` both use this."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from numpy.typing import ArrayLike

from worldboard import stats
from worldboard.schemas import CurvePoint, Diagnostics, Group, Loss, Outcome, Result, TaskScore
from worldboard.tracks import Aggregation, Episode, Manifest, Split, get_track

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


def summarise(
    manifest: Manifest, outcomes: Mapping[int, Outcome], split: Split | None = None
) -> Summary:
    """`outcomes` is by position in the manifest, and holds all of `split`, or of the ranked one."""
    positions = manifest.positions(split or manifest.ranked_split)
    judged = [(manifest.episodes[position], outcomes[position]) for position in positions]
    track = get_track(manifest.track)
    played = [
        (episode, outcome.model_copy(update={"score": score}))
        for (episode, outcome), score in zip(
            judged, track.pool(judged, manifest.rules), strict=True
        )
    ]
    families = {episode.task: episode.family for episode, _ in played}
    score_of = {(episode.task, episode.run): outcome.score for episode, outcome in played}
    runs = sorted({episode.run for episode, _ in played})
    scores = [[score_of[task, run] for task in families] for run in runs]

    rule = track.aggregation
    overall = estimate(scores, rule.aggregate, rule)
    tasks = [
        TaskScore(task=task, family=family, score=fmean(score_of[task, run] for run in runs))
        for task, family in families.items()
    ]
    faults = Counter(outcome.fault for _, outcome in played if outcome.fault)
    measures = _measures(played)
    result = Result(
        score=overall.value,
        ci=overall.ci,
        tasks=tasks,
        diagnostics=Diagnostics(
            episodes=len(played),
            families=_means(_collect((task.family, task.score) for task in tasks)),
            lost=[Loss(reason=reason, episodes=count) for reason, count in faults.most_common()],
            measures=_means(measures),
            measured={name: len(values) for name, values in measures.items()},
            curves=_curves(played, rule),
            groups=_groups(played, rule),
        ),
    )
    return Summary(track.refine(result, judged, manifest.rules), scores)


def estimate(table: ArrayLike, aggregate: str, rule: Aggregation) -> stats.Estimate:
    """Of a table of a track's scores. Results and boards both use it, and so agree."""
    found = stats.estimate(table, aggregate, bounds=rule.bounds)
    if found.ci is None or aggregate == "optimality_gap":
        return found
    return stats.Estimate(found.value, max(found.ci[0], rule.floor), min(found.ci[1], rule.ceiling))


def _groups(played: _Played, rule: Aggregation) -> dict[str, dict[str, Group]]:
    members = _collect(
        (label, (episode, outcome))
        for episode, outcome in played
        for label in {**episode.groups, "family": episode.family}.items()
    )
    groups: dict[str, dict[str, Group]] = {}
    for (grouping, name), episodes in members.items():
        groups.setdefault(grouping, {})[name] = _group(episodes, rule)
    return groups


def _group(played: _Played, rule: Aggregation) -> Group:
    # In the manifest's order, so that a group of all tasks gets the result's own interval.
    by_task = defaultdict(list)
    for episode, outcome in played:
        by_task[episode.task].append(outcome.score)
    ci = None
    # A group that holds only some runs of a task makes no table to resample.
    if len({len(runs) for runs in by_task.values()}) == 1:
        table = list(zip(*by_task.values(), strict=True))
        ci = estimate(table, "mean", rule).ci
    return Group(
        score=fmean(outcome.score for _, outcome in played),
        ci=ci,
        episodes=len(played),
        measures=_means(_measures(played)),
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
    # A gap to the best score means nothing for a measure in other units.
    aggregate = "mean" if rule.aggregate == "optimality_gap" else rule.aggregate
    found = stats.estimate(table, aggregate, _CURVE_REPS)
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
