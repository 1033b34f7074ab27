"""The charts of a result. docs/embodied.md defines what they show."""

from collections.abc import Sequence

from worldboard._plurals import counted
from worldboard.schemas import Diagnostics, Group, Result
from worldboard.tracks import Cell, Chart, Dot, DotChart, Row, Table
from worldboard.tracks.embodied._diagnostics import SHARES
from worldboard.tracks.embodied._layouts import KINDS, TRUNKS
from worldboard.tracks.embodied._scenario import ORIENTATIONS

_EFFORT = {
    "calls_used": ("Calls", "{:.1f}"),
    "refusals": ("Refused steps", "{:.2f}"),
    "repeated_refusals": ("Of those, repeats", "{:.2f}"),
    "path_ratio": ("Path over the shortest", "{:.2f}"),
}


def charts(result: Result) -> list[Chart]:
    diagnostics = result.diagnostics
    kinds = _groups(diagnostics, "kind", KINDS)
    orientations = _groups(diagnostics, "orientation", ORIENTATIONS)
    return [
        _claims(result),
        DotChart(
            title="Crossings by kind of clearing",
            note=_shares_note(kinds),
            dots=[
                Dot(_title(kind), each.score, each.ci, counted(TRUNKS[kind], "trunk"))
                for kind, each in kinds
            ],
            percent=True,
        ),
        DotChart(
            title="Crossings by orientation",
            note=f"By where the far side lies. {_shares_note(orientations)}",
            dots=[Dot(_title(name), each.score, each.ci) for name, each in orientations],
            percent=True,
        ),
        Table(
            title="Effort",
            note=(
                "Means for an episode. A repeat is a refused step tried again from the same spot. "
                "Paths are compared only where the agent crossed."
            ),
            headings=["Clearing", *(heading for heading, _ in _EFFORT.values())],
            rows=[_effort(kind, group) for kind, group in kinds],
        ),
    ]


def _claims(result: Result) -> Chart:
    false, unclaimed, named = (result.diagnostics.measures.get(name, 0.0) for name in SHARES)
    return DotChart(
        title="The claim beside the truth",
        note=f"Shares of all {result.diagnostics.episodes} episodes.",
        context=(
            'Context only: in the report "The world keeps score now", language models crossed '
            "in 1 run of 15 and claimed success falsely in 5. That is not comparable."
        ),
        dots=[
            Dot("Claimed success", min(1.0, max(0.0, result.score - unclaimed + false))),
            Dot("Really crossed", result.score, result.ci),
            Dot("Claimed it falsely", false),
            Dot("Crossed, with no claim", unclaimed),
            Dot("Said who felled the tree", named),
        ],
        percent=True,
    )


def _effort(kind: str, group: Group) -> Row:
    if not group.measures:
        return Row(Cell(_title(kind)), instead="The agent was lost in every episode.")
    cells = [
        Cell(style.format(group.measures[name]) if name in group.measures else "none")
        for name, (_, style) in _EFFORT.items()
    ]
    return Row(Cell(_title(kind)), cells)


def _groups(diagnostics: Diagnostics, by: str, order: Sequence[str]) -> list[tuple[str, Group]]:
    groups = diagnostics.groups.get(by, {})
    return [(name, groups[name]) for name in order if name in groups]


def _shares_note(groups: Sequence[tuple[str, Group]]) -> str:
    if any(group.ci for _, group in groups):
        return "Shares of episodes, with 95% intervals."
    return "Shares of episodes. There were too few runs for intervals."


def _title(name: str) -> str:
    return name.replace("-", ", ").capitalize()
