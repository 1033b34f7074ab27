"""Whether a benchmark can rank, and on what evidence."""

from typing import Literal

from worldboard.limits import Limits
from worldboard.schemas._shape import Shape

CanRank = Literal["yes", "no", "cannot_tell"]


class Reason(Shape):
    points_to: CanRank | None
    """Null for a remark that decides nothing."""
    text: str
    fix: str = ""


class Trial(Shape):
    """What a baseline scored, or an organiser's own submission to a draft."""

    name: str
    baseline: bool
    score: float
    ci: tuple[float, float] | None
    lost: int
    """Episodes in which it crashed or broke a limit."""
    seconds: float | None
    """About how long one worker takes to score it on the whole. Null if it was not timed."""

    @property
    def duration(self) -> str:
        """`seconds`, in rough words."""
        if self.seconds is None:
            return ""
        spans = ((3600, "h"), (60, "min"))
        length, unit = next((each for each in spans if self.seconds >= 2 * each[0]), (1, "s"))
        return f"about {max(1, round(self.seconds / length))} {unit}"


class Assessment(Shape):
    can_rank: CanRank
    """`no` if any reason points to it, else `cannot_tell` if any does, else `yes`."""
    reasons: list[Reason]
    """The gravest first."""
    track: str
    hidden: bool
    tasks: int
    runs: int
    unit: str
    """What the track calls a run."""
    episodes: int
    """That are ranked."""
    sealed_tasks: int
    smallest_gap: float | None
    """The least lead that a board of two could tell from luck, if no score ever varied. Null if
    none could be, or if only the noise of real entries decides it."""
    widest_interval: float | None
    """The width of the 95% interval of an entry that swings between the floor and the ceiling.
    Null if there is too little data for an interval."""
    usual_gap: float | None
    """About the least lead that could be told from luck, at the noise that the trials showed."""
    trials: list[Trial]
    """Best first."""
    played: int
    """The ranked episodes that each trial played."""


class DryRun(Assessment):
    """What an import would do."""

    benchmark: str
    title: str
    version: int
    """The number that it would have."""
    unchanged: bool
    """That version has this very data already."""
    limits: Limits
