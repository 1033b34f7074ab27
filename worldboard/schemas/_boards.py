"""Leaderboards."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from worldboard._columns import Column, Reference
from worldboard.errors import InputError
from worldboard.schemas._shape import Shape

_SHORTHANDS = ("family", "world")


class View(Shape):
    """One way to rank a board's entries. With no field given, it is the board itself."""

    aggregate: str | None = None
    """mean, iqm, median or optimality_gap, or best_run where that is the version's own."""
    group: str | None = None
    """Only these tasks, as in `family:planning` or `world:rink`."""
    sealed: bool = False
    """Ranked on the `private` split."""

    @property
    def query(self) -> dict[str, str]:
        """As an address spells it."""
        grouping, _, name = (self.group or "").partition(":")
        tasks = {grouping: name} if grouping in _SHORTHANDS and name else {"group": self.group}
        sealed = "true" if self.sealed else None
        spelled = {"sealed": sealed, **tasks, "aggregate": self.aggregate}
        return {parameter: value for parameter, value in spelled.items() if value}

    @classmethod
    def of(
        cls,
        *,
        family: str | None = None,
        world: str | None = None,
        group: str | None = None,
        aggregate: str | None = None,
        sealed: bool = False,
    ) -> Self:
        """Raises InputError if more than one filter is given."""
        named = (family and f"family:{family}", world and f"world:{world}", group)
        groups = list(filter(None, named))
        if len(groups) > 1:
            raise InputError(
                "A board is filtered in one way at a time. Give only one of family, world and "
                "group."
            )
        return cls(aggregate=aggregate or None, group=groups[0] if groups else None, sealed=sealed)


class Verdict(Shape):
    """What the ranking as a whole can say."""

    separates: bool
    """Whether any entry is significantly better than another. If not, the order is noise."""
    runs_needed: int | None
    """Where nothing separates: about how many runs of each task would tell the first from the
    last. Null if they score the same, or each task has one run."""


class Entry(Shape):
    """A team's best submission under one name."""

    submission: str
    name: str
    team: str
    score: float
    ci: tuple[float, float] | None
    rank: int
    rank_ci: tuple[int, int]
    """The best and the worst rank that the data allow."""
    tier: int
    """From 1. An entry that cannot be told apart from its tier's first shares that tier."""
    tier_size: int
    """How many entries its tier holds. More than one are tied."""
    board_rank: int
    """Its rank on the board itself, whatever the view."""
    board_rank_ci: tuple[int, int]
    """Likewise its range of ranks. A move between ranges that overlap may be noise."""
    families: dict[str, float]
    """Its mean on each family of the whole split, whatever the view."""
    cost: dict[str, float]
    """Measured by the site, as a mean over episodes: `seconds` spent replying and `calls`, and
    with a language model `tokens` and `usd` among others."""
    attempts: int
    """How many of the team's submissions under this name were scored, private ones too."""
    team_attempts: int
    """The same, under any name."""
    baseline: bool
    submitted_at: datetime
    measures: dict[str, float] = Field(default_factory=dict)
    """Those of the board's `columns`, over the view's tasks."""
    reproducible: bool | None = None
    """False if it is only auditable: see its submission's `provenance`. Null if not recorded."""


class HumanRow(Shape):
    """People's play in the browser. It is on `dev` episodes, so it has no rank."""

    score: float
    ci: tuple[float, float] | None
    families: dict[str, float]
    players: int
    episodes: int
    tasks: int
    """How many of the version's tasks have been played."""


class BoardHead(Shape):
    """Which board, and which view of it, some figures are from."""

    benchmark: str
    version: int
    digest: str
    hidden: bool
    view: View
    """With `aggregate` filled in."""
    lower_is_better: bool
    score_range: tuple[float, float]
    """The least and the most that the aggregate can be."""
    tasks: int
    runs: int
    """Intervals are over the runs of these tasks. They say nothing of other tasks."""
    unit: str = "run"
    """What the track calls one run of a task, such as `recording`."""
    verdict: Verdict
    stale: bool
    """The board has changed, and a worker is ranking this view again."""
    total: int
    """Entries on the whole board."""
    cautioned: bool = False
    """The version has `cautions`, which limit what its order shows."""


Concord = Literal["agree", "disagree", "cannot tell"]


class Sibling(Shape):
    """How far a benchmark that the track names beside this one puts entries in the same order."""

    benchmark: str
    version: int
    shared: int
    """Entries that are on both boards."""
    spearman: float | None
    """Null if they are fewer than two, or either board scores them all alike."""
    ci: tuple[float, float] | None
    """Over entries. It needs four."""
    verdict: Concord
    """By whether the interval excludes zero."""


class Leaderboard(BoardHead):
    entries: list[Entry]
    humans: HumanRow | None = None
    """Null until someone has played."""
    columns: list[Column] = Field(default_factory=list)
    references: list[Reference] = Field(default_factory=list)
    """What policies that take no skill score. Empty in a view where that may be another figure."""
    siblings: list[Sibling] = Field(default_factory=list)
    next: str | None
    """The address of the next page."""

    @property
    def families(self) -> list[str]:
        """Those that any of its rows has a score in."""
        of_entries = {family for entry in self.entries for family in entry.families}
        return sorted(of_entries.union(self.humans.families if self.humans else ()))
