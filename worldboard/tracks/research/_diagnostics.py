"""A result's gain over the unchanged starter."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from worldboard import stats
from worldboard.schemas import Result
from worldboard.tracks import Played


def refine(result: Result, played: Played) -> Result:
    """The gain over all episodes, with its interval, so that giving one up cannot raise it."""
    if "starter" not in result.diagnostics.measures:
        return result
    diagnostics = result.diagnostics.model_copy(deep=True)
    rows = list(zip(played, _starters(played), strict=True))

    def means(grouping: str | None = None, name: str | None = None) -> dict[str, float]:
        pairs = [
            (outcome.score, starter)
            for (episode, outcome), starter in rows
            if grouping is None or episode.groups.get(grouping, episode.family) == name
        ]
        return {"gain": fmean(a - b for a, b in pairs), "starter": fmean(b for _, b in pairs)}

    found, gains = means(), defaultdict(list)
    for (episode, outcome), starter in rows:
        gains[episode.task].append(outcome.score - starter)
    # With no bounds: room for a crash that never showed would be far wider than any gain.
    if ci := stats.estimate(list(zip(*gains.values(), strict=True)), "mean").ci:
        found |= {"gain_low": ci[0], "gain_high": ci[1]}
    diagnostics.measures.update(found)
    # `starter` keeps its count, which tells how many episodes had a control of their own.
    diagnostics.measured.update({name: len(played) for name in found if name != "starter"})
    for grouping, groups in diagnostics.groups.items():
        for name, group in groups.items():
            group.measures.update(means(grouping, name))
    return result.model_copy(update={"diagnostics": diagnostics})


def _starters(played: Played) -> Iterator[float]:
    """Each episode's control. For one with none, those of its task stand in, or of its game."""
    controls = defaultdict(list)
    for episode, outcome in played:
        if "starter" in outcome.measures:
            for kin in (episode.task, episode.groups["game"], None):
                controls[kin].append(outcome.measures["starter"])
    for episode, outcome in played:
        if "starter" in outcome.measures:
            yield outcome.measures["starter"]
        elif near := controls[episode.task] or controls[episode.groups["game"]]:
            yield fmean(near)
        else:
            # Other games may be harder, so they can show a loss and never a gain.
            yield max(outcome.score, fmean(controls[None]))
