"""The charts of a result. docs/diagnostics.md defines what they show."""

from worldboard._plurals import counted
from worldboard.schemas import Diagnostics, Group, Result
from worldboard.tracks import Chart, Dot, DotChart, LineChart, Tally
from worldboard.tracks.worldtest._measures import KINDS, WINDOW

_PEOPLE = "Context only: in the WorldTest paper's own worlds, people {}. That is not comparable."


def charts(result: Result) -> list[Chart]:
    diagnostics = result.diagnostics
    # A result that was stored without groups has none of the counts that the charts rest on.
    if not diagnostics.groups:
        return []
    drawn = (
        _by(diagnostics, "family", "Score by family"),
        _by(diagnostics, "chance", "Stochastic against deterministic worlds"),
        _by_world(diagnostics),
        _reset_share(diagnostics),
        _worlds_without_reset(diagnostics),
        _perplexity(diagnostics),
        _reset_lcs(diagnostics),
    )
    return [chart for chart in drawn if chart]


def _by(diagnostics: Diagnostics, grouping: str, title: str) -> Chart | None:
    if not (groups := diagnostics.groups.get(grouping)):
        return None
    dots = [
        Dot(name.replace("_", " ").capitalize(), group.score, group.ci, _episodes(group.episodes))
        for name, group in groups.items()
    ]
    return DotChart(title=title, note=_scores_note(groups), dots=dots)


def _by_world(diagnostics: Diagnostics) -> Chart | None:
    if not (worlds := diagnostics.groups.get("world")):
        return None
    fewest, most = (pick(world.episodes for world in worlds.values()) for pick in (min, max))
    each = _episodes(most) if fewest == most else f"{fewest} to {most} episodes"
    best_first = sorted(worlds, key=lambda name: (-worlds[name].score, name))
    return DotChart(
        title="Score by world",
        note=f"{_scores_note(worlds)} Best first; a world has {each}.",
        context=_PEOPLE.format("scored about 0.935 on average"),
        dots=[Dot(name, worlds[name].score, worlds[name].ci) for name in best_first],
    )


def _reset_share(diagnostics: Diagnostics) -> Chart:
    title = "Share of resets among actions"
    context = _PEOPLE.format("spent about 12.5% of their unique actions on resets")
    if "reset_share" not in diagnostics.measures:
        return Chart(title=title, note=_unmeasured("an action in its exploration"), context=context)
    dots = [
        Dot("All actions", diagnostics.measures["reset_share"]),
        Dot("Unique actions", diagnostics.measures["reset_share_unique"]),
    ]
    return DotChart(
        title=title,
        note=(
            "Among unique actions, one that is repeated at once counts once. "
            f"{_over(diagnostics, 'reset_share')}"
        ),
        context=context,
        dots=dots,
        axis=(0.0, 0.2 if max(dot.value for dot in dots) <= 0.2 else 1.0),
        percent=True,
    )


def _worlds_without_reset(diagnostics: Diagnostics) -> Chart | None:
    worlds = diagnostics.groups.get("world", {})
    resets = {
        name: world.measures["explore_resets"]
        for name, world in worlds.items()
        if "explore_resets" in world.measures
    }
    if not resets:
        return None
    note = (
        "Worlds that the agent never reset while exploring, over "
        f"{diagnostics.measured['explore_resets']} of {_episodes(diagnostics.episodes)}."
    )
    if left_out := len(worlds) - len(resets):
        note += f" Left out: {left_out} where every episode ended in a quit or a crash."
    return Tally(
        title="Worlds with no reset",
        note=note,
        context=_PEOPLE.format("reset in every world"),
        names=[name for name, mean in resets.items() if mean == 0],
        out_of=len(resets),
    )


def _reset_lcs(diagnostics: Diagnostics) -> Chart:
    title = "Likeness of actions around resets"
    context = _PEOPLE.format("had a ratio of 0.827")
    if "reset_lcs" not in diagnostics.measures:
        return Chart(title=title, note=_unmeasured("a reset between two moves"), context=context)
    return DotChart(
        title=title,
        note=(
            "The longest common subsequence (LCS) of the moves before and after a reset, over the "
            "length of the longer. 1 is an exact repeat. An episode with no reset has no ratio. "
            f"{_over(diagnostics, 'reset_lcs')}"
        ),
        context=context,
        dots=[Dot("LCS ratio", diagnostics.measures["reset_lcs"])],
    )


def _perplexity(diagnostics: Diagnostics) -> Chart:
    title = "Normalised perplexity"
    if "perplexity" not in diagnostics.curves:
        return Chart(title=title, note=_unmeasured(f"{WINDOW} actions in its exploration"))
    return LineChart(
        title=f"{title}: {diagnostics.measures['perplexity']:.3f}",
        note=(
            f"The perplexity of the kinds of action in a sliding window of {WINDOW}, scaled so "
            f"that one kind alone gives 0 and all {len(KINDS)} alike give 1. The definition is "
            f"our own. {_over(diagnostics, 'perplexity')}"
        ),
        points=[(point.at, point.value) for point in diagnostics.curves["perplexity"]],
        x_label="Exploration done, %",
        y_label=title,
        x_axis=(0, 100),
    )


def _scores_note(groups: dict[str, Group]) -> str:
    if any(group.ci for group in groups.values()):
        return "Mean scores, with 95% intervals."
    return "Mean scores. There were too few runs for intervals."


def _over(diagnostics: Diagnostics, measure: str) -> str:
    return f"A mean over {diagnostics.measured[measure]} of {_episodes(diagnostics.episodes)}."


def _unmeasured(needed: str) -> str:
    return f"Not measured: no episode that was played to its end had {needed}."


def _episodes(count: int) -> str:
    return counted(count, "episode")
