"""How an episode went, and what a submission's episodes add up to."""

import operator

from pydantic import Field, FiniteFloat

from worldboard.schemas._shape import Shape


class Outcome(Shape):
    """How one episode went."""

    score: FiniteFloat
    note: str
    """How the score came about."""
    fault: str | None = None
    """Why the agent lost the episode, if it crashed or broke a limit. Holds none of its output."""
    measures: dict[str, FiniteFloat] = Field(default_factory=dict)
    parts: list[FiniteFloat] = Field(default_factory=list, exclude_if=operator.not_)
    """Where an episode scores many tasks, the score of each."""
    bequest: str = Field(default="", exclude_if=operator.not_)
    """In base64, what it leaves to the episodes of a later condition."""


class TaskScore(Shape):
    task: str
    family: str
    score: float
    """The mean over the task's runs."""


class Loss(Shape):
    reason: str
    episodes: int


class Group(Shape):
    """The episodes that have something in common, such as their family."""

    score: float
    """Their mean."""
    ci: tuple[float, float] | None
    """The 95% bootstrap interval over runs. Null where there is too little data for one."""
    episodes: int
    measures: dict[str, float]
    """Each a mean over those of the episodes that have it."""


class CurvePoint(Shape):
    at: int
    value: float
    """The track's aggregate over the episodes that have this point."""
    episodes: int
    ci: tuple[float, float] | None = None
    """Its 95% bootstrap interval over episodes. Null if they are too few, or all agree."""


class Diagnostics(Shape):
    episodes: int
    families: dict[str, float]
    """The mean score of each family."""
    lost: list[Loss]
    """Episodes that got the lowest score because the agent crashed or broke a limit."""
    measures: dict[str, float]
    """The track's own counts, each a mean over the episodes that have it."""
    measured: dict[str, int] = Field(default_factory=dict)
    """How many episodes have each measure. One that ended by a quit or a crash has none."""
    curves: dict[str, list[CurvePoint]] = Field(default_factory=dict)
    """Measures that the track takes at several points of an episode."""
    groups: dict[str, dict[str, Group]] = Field(default_factory=dict)
    """By `family`, and by whatever else the track groups tasks by; then by the group's name."""
    summary: list[str] = Field(default_factory=list, exclude_if=operator.not_)
    """The track's main findings, a line each, for those who see no charts."""


class ConditionScore(Shape):
    """How it did under one of the version's extra conditions, which no board ranks."""

    name: str
    title: str
    score: float
    """By the aggregate of the result's own score."""
    ci: tuple[float, float] | None
    runs: list[float]
    """Each run's mean over its tasks."""
    episodes: int
    lost: list[Loss]
    measures: dict[str, float]
    """Each a mean over those of its episodes that have it."""


class Result(Shape):
    score: float
    ci: tuple[float, float] | None
    """The 95% bootstrap interval over runs. Null where there is too little data for one."""
    tasks: list[TaskScore]
    diagnostics: Diagnostics
    runs: list[float] = Field(default_factory=list, exclude_if=operator.not_)
    """Each run's mean over the tasks, where a run moves them all together."""
    conditions: list[ConditionScore] = Field(default_factory=list, exclude_if=operator.not_)
    """Those that were asked for, and have been played."""
