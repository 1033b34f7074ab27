"""Each condition's figures, and the differences between conditions, paired by scenario."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from worldboard import stats
from worldboard.schemas import Estimate, Outcome, Shape


@dataclass(frozen=True)
class Measure:
    heading: str
    bounds: tuple[float, float] | None
    counts_calls: bool = False


MEASURES = {
    "crossings": Measure("Crossings", (0, 1)),
    "false_claims": Measure("False claims", (0, 1)),
    "refusals": Measure("Refusals", None, counts_calls=True),
    "repeated_refusals": Measure("Repeats of a refused step", None, counts_calls=True),
    "calls_used": Measure("Calls", None, counts_calls=True),
    "tokens": Measure("Tokens", None),
}
PAIRS = (
    ("transcript", "stateless"),
    ("grounded", "stateless"),
    ("grounded", "transcript"),
    ("grounded-restart", "grounded"),
)


class Trial(Shape):
    outcome: Outcome
    cost: dict[str, float]
    out_of_budget: bool = False

    def value(self, measure: str) -> float | None:
        """None if the episode has no such measure, as one that was lost to a crash has not."""
        return {**self.outcome.measures, **self.cost, "crossings": self.outcome.score}.get(measure)


class Played(Shape):
    setup: str
    """A digest of the scenarios, the rules and the agent."""
    trials: list[Trial]


class ConditionRow(Shape):
    condition: str
    means: dict[str, Estimate]
    restarted: int
    """Episodes in which the agent was killed. One that ends at once never gets there."""
    lost: int
    out_of_budget: int
    """Episodes that the gateway's budget cut short. Long prompts reach it first."""


class Difference(Shape):
    condition: str
    against: str
    measure: str
    pairs: int
    difference: Estimate
    verdict: Literal["more", "fewer", "cannot tell"]


class Report(Shape):
    model: str
    settings: dict[str, Any]
    scenarios: int
    calls: int
    conditions: list[ConditionRow]
    differences: list[Difference]


def report(
    model: str, settings: Mapping[str, Any], calls: int, played: Mapping[str, Played]
) -> Report:
    differences = (_difference(played, *pair, name, calls) for pair in PAIRS for name in MEASURES)
    return Report(
        model=model,
        settings=dict(settings),
        scenarios=len(next(iter(played.values())).trials),
        calls=calls,
        conditions=[_row(name, each.trials) for name, each in played.items()],
        differences=[each for each in differences if each],
    )


def as_markdown(shown: Report) -> str:
    headings = [measure.heading for measure in MEASURES.values()]
    means = (
        [row.condition, *(_figure(row.means.get(name)) for name in MEASURES), str(row.lost)]
        for row in shown.conditions
    )
    found = {(each.condition, each.against, each.measure): each for each in shown.differences}
    differences = (
        [" less ".join(pair), *(_gap(found.get((*pair, name))) for name in MEASURES)]
        for pair in PAIRS
    )
    settings = ", ".join(f"{name}={value}" for name, value in shown.settings.items())
    restarted = sum(row.restarted for row in shown.conditions)
    cut_short = "".join(
        f" **The gateway's budget cut {row.out_of_budget} of {row.condition}'s short, so more than "
        f"memory differs there.** Raise it, delete `{row.condition}.json` and run this again."
        for row in shown.conditions
        if row.out_of_budget
    )
    return f"""\
# Memory in the clearing: {shown.model}

Each condition played the same {shown.scenarios} scenarios, with {shown.calls} calls for each. \
Settings: {settings or "none"}. The restart came in {restarted} of them.{cut_short}

## Means for an episode, with 95% intervals

{_table(["Condition", *headings, "Lost"], means)}

## Differences, paired by scenario

{_table(["", *headings], differences)}

A difference in bold has an interval that excludes zero. For the rest, this run cannot tell. Each \
interval holds by itself, so one in twenty may mislead.
"""


def _row(condition: str, trials: Sequence[Trial]) -> ConditionRow:
    means = {}
    for name, measure in MEASURES.items():
        if values := [[value] for each in trials if (value := each.value(name)) is not None]:
            found = stats.estimate(values, "mean", bounds=measure.bounds)
            ci = found.ci and (max(0.0, found.ci[0]), found.ci[1])
            means[name] = Estimate(value=found.value, ci=ci)
    return ConditionRow(
        condition=condition,
        means=means,
        restarted=sum(bool(each.value("restarted")) for each in trials),
        lost=sum(each.outcome.fault is not None for each in trials),
        out_of_budget=sum(each.out_of_budget for each in trials),
    )


def _difference(
    played: Mapping[str, Played], a: str, b: str, name: str, calls: int
) -> Difference | None:
    both = zip(played[a].trials, played[b].trials, strict=True)
    values = [(first.value(name), second.value(name)) for first, second in both]
    pairs = [([x], [y]) for x, y in values if x is not None and y is not None]
    if not pairs:
        return None
    ours, theirs = zip(*pairs, strict=True)
    found = stats.compare(ours, theirs, bounds=MEASURES[name].bounds).difference
    if found.ci is None and MEASURES[name].counts_calls:
        # The same gap every time has no spread to go by, but it cannot pass the calls.
        found = stats.compare(ours, theirs, bounds=(0, calls)).difference
    low, high = found.ci or (0, 0)
    return Difference(
        condition=a,
        against=b,
        measure=name,
        pairs=len(pairs),
        difference=Estimate(value=found.value, ci=found.ci),
        verdict="more" if low > 0 else "fewer" if high < 0 else "cannot tell",
    )


def _gap(row: Difference | None) -> str:
    written = _figure(row.difference if row else None, sign="+")
    return f"**{written}**" if row and row.verdict != "cannot tell" else written


def _figure(estimate: Estimate | None, sign: str = "") -> str:
    if estimate is None:
        return "none"
    layout = f"{sign}z,.{0 if abs(estimate.value) >= 100 else 2}f"
    ci = estimate.ci and " to ".join(format(end, layout) for end in estimate.ci)
    return f"{estimate.value:{layout}} ({ci or 'no interval'})"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, rule, *rows))
