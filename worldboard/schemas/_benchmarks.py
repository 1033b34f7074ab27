"""Benchmark versions."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from worldboard._columns import Column, Reference
from worldboard.limits import Limits
from worldboard.schemas._shape import Shape

State = Literal["draft", "published", "closed", "retired"]


class Quota(Shape):
    """How many submissions one team may make."""

    daily: int
    """To the benchmark, in any 24 hours."""
    total: int
    """To this version."""


class OfferedCondition(Shape):
    """Another way to play a version's tasks, which is scored but not ranked."""

    name: str
    title: str
    description: str
    episodes: int
    """How many it adds to a submission."""
    required: bool
    """The organiser has every new submission play it."""


class Benchmark(Shape):
    """One version of a benchmark."""

    slug: str
    track: str
    version: int
    digest: str
    """SHA-256 over the data, rules, limits and scorer version."""
    latest_version: int
    title: str
    description: str
    hidden: bool
    """False if the scores come from public data, which an entry may have been tuned on."""
    tasks: int
    runs: int
    aggregate: str
    score_range: tuple[float, float]
    limits: Limits
    published_at: datetime
    """For a draft, when it was made."""
    state: State
    """Only organisers see a draft. A closed version takes no submissions, and shows its sealed
    scores. A retired one also shows its hidden episodes."""
    closes_at: datetime | None
    """When it closes, or did. Null while no date is set."""
    sealed_tasks: int
    """Tasks of the `private` split, whose scores nobody sees before closing."""
    quota: Quota
    unit: str = "run"
    """What the track calls one run of a task, such as `recording`."""
    outputs: str | None = None
    """What the track calls a model's outputs, such as `rollouts`, if it takes them in place of a
    program. They are made from the version's `inputs`."""
    cautions: list[str] = Field(default_factory=list)
    """Why the ranking may mean little, and what to change."""
    columns: list[Column] = Field(default_factory=list)
    """The measures that its board shows beside the score."""
    references: list[Reference] = Field(default_factory=list)
    """What policies that take no skill score."""
    episodes: int | None = None
    """How many a submission plays, without conditions. Null in old snapshots."""
    conditions: list[OfferedCondition] = Field(default_factory=list)

    @property
    def is_over(self) -> bool:
        return self.state in ("closed", "retired")


class BenchmarkPage(Shape):
    items: list[Benchmark]
    next: str | None
    """The address of the next page."""
