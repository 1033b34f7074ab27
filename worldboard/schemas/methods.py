"""Methods. A method is a team's entries under one name, across benchmarks."""

from worldboard._columns import Reference
from worldboard.schemas._boards import BoardHead, Entry
from worldboard.schemas._shape import Shape


class MethodSummary(Shape):
    team: str
    name: str
    """As its latest entry spells it. Case and spacing do not tell two names apart."""
    baseline: bool
    benchmarks: list[str]
    """The slugs of those that it has an entry on, in any version."""


class MethodPage(Shape):
    items: list[MethodSummary]
    next: str | None
    """The address of the next page."""


class Showing(BoardHead):
    """A method's entry on one board, and the entries that give its score a scale."""

    entry: Entry
    leader: Entry
    """The board's first, which may be `entry`. Its `rank_ci` says whether the lead is real."""
    baselines: list[Entry]
    """Best first."""
    references: list[Reference]
    """What policies that take no skill score."""


class MethodOnBenchmark(Shape):
    benchmark: str
    track: str
    title: str
    latest_version: int
    showing: Showing | None
    """On the newest version that has its entry, which may not be the latest. Null if none has."""


class Method(Shape):
    """A method's profile. It has no overall score, as each benchmark has a scale of its own."""

    team: str
    name: str
    baseline: bool
    benchmarks: list[MethodOnBenchmark]
    """Every published benchmark, by track and slug."""
    others: list[MethodSummary]
    """The team's other methods."""
