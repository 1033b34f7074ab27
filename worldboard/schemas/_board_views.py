"""What can be read from a board besides its table."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from worldboard.schemas._boards import BoardHead, Concord, Entry
from worldboard.schemas._shape import Shape


class Estimate(Shape):
    value: float
    ci: tuple[float, float] | None
    """The 95% interval. Null where there is too little data for one."""


class TaskDifference(Shape):
    task: str
    family: str
    a: float
    """The mean over the task's runs."""
    b: float
    difference: Estimate
    """`a` less `b`. Each task's interval holds by itself, so one in twenty may miss."""


class Comparison(BoardHead):
    """Two entries, task by task."""

    a: Entry
    b: Entry
    better: str | None
    """The submission that the board's test, made over all pairs at once, finds significantly
    better. Null if it cannot tell them apart."""
    difference: Estimate
    """The mean of `a` less the mean of `b`, whatever the aggregate. The interval is for this pair
    alone, so it may exclude zero where `better` is null."""
    improvement: Estimate
    """The chance that a run of `a` beats a run of `b` on a random task, ties counting half."""
    by_task: list[TaskDifference]


class Payoff(Shape):
    """Whether the entries that spend more do better in one world."""

    world: str
    spearman: Estimate | None
    """Of the entries' costs and their mean scores there. Null if either are all alike."""
    verdict: Literal["helps", "hurts", "cannot tell"]
    """By the interval, which holds for this world by itself, and needs four entries."""
    cheapest: float
    """The mean score there of the entry that spends least."""
    dearest: float


class CostBoard(BoardHead):
    """Score against one kind of cost."""

    cost: str
    """The key of each entry's `cost` that is meant."""
    costs: list[str]
    """The keys to choose from."""
    entries: list[Entry]
    """Those with this cost measured, cheapest first."""
    front: list[str]
    """The Pareto front, cheapest first: submissions that no other matches in both score and cost
    and beats in one. It goes by measured values, and ignores their noise."""
    worlds: list[Payoff] = Field(default_factory=list)
    """Where spending helps most comes first. Empty with fewer than two different costs."""


class Milestone(Shape):
    """A public submission that is scored and not withdrawn."""

    submission: str
    name: str
    team: str
    baseline: bool
    submitted_at: datetime
    score: float
    ci: tuple[float, float] | None
    record: bool
    """It scored better than all before it, perhaps by luck."""


class Timeline(BoardHead):
    """Progress over time."""

    submissions: list[Milestone]
    """Oldest first."""


class Match(Shape):
    """One team's entry of one name, or else of one upload, on two boards."""

    here: Entry
    there: Entry


class Agreement(BoardHead):
    """How far two boards put the same entries in the same order."""

    other: BoardHead
    spearman: Estimate | None
    """From -1 to 1, with an interval over entries. Null if fewer than two entries are on both
    boards, or either board scores them all alike."""
    matches: list[Match]
    """In this board's order."""
    concord: Concord = "cannot tell"
    """By whether the interval excludes zero."""


class LeadGraph(BoardHead):
    """Which of the top entries is significantly better than which."""

    entries: list[Entry]
    leads: list[tuple[str, str]]
    """Pairs of submissions, the better first. A pair that follows from others is left out."""
    layers: list[list[str]]
    """Submissions by the longest chain of leads above them. No lead is within a layer."""


class Standing(BoardHead):
    """Where one submission stands."""

    submission: str
    name: str
    team: str
    submitted_at: datetime
    score: float
    ci: tuple[float, float] | None
    rank_ci: tuple[int, int] | None
    """Null if the team has a better submission of this name, or the board is being ranked."""


class Citation(Standing):
    text: str
    bibtex: str
    url: str
    """The submission's page, which keeps this score whatever becomes of the board."""
    badge_url: str
    markdown: str
    """The badge as a link to `url`, for a README."""
