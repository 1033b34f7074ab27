"""A benchmark's card. Its texts mark code with `backticks`, and have no other markup."""

from pydantic import Field

from worldboard.schemas._benchmarks import Benchmark
from worldboard.schemas._boards import Entry
from worldboard.schemas._shape import Shape


class Rule(Shape):
    topic: str
    text: str


class Source(Shape):
    """The published work whose design a track follows."""

    title: str
    credit: str
    """Who wrote it and where it appeared, as far as the work itself says."""
    url: str | None = Field(default=None, pattern=r"^https?://")


class CardText(Shape):
    """What a track says of one version. It is no part of the version's digest."""

    measures: str | None = None
    """One sentence. Null if the track gives none."""
    rules: list[Rule] = Field(default_factory=list)
    caveats: list[str] = Field(default_factory=list)
    """What a score does not show."""
    source: Source | None = None
    differences: list[str] = Field(default_factory=list)
    """From the source, with whose scores these are not comparable."""
    trial_options: str = ""
    """What `worldboard run` needs for a first try to be short."""


class Baseline(Shape):
    """A starter kit, which `worldboard init TRACK DIR --kit NAME` writes."""

    name: str
    summary: str
    entry: Entry | None
    """Null unless the site has scored it on this version."""


class Step(Shape):
    title: str
    text: str
    commands: list[str]


class Card(CardText):
    """What a version measures, by which rules and after which source, and how to submit to it."""

    benchmark: Benchmark
    """With its own description, its limits and its quota."""
    baselines: list[Baseline]
    steps: list[Step]
    """From nothing to an entry. Empty if the version takes no submissions."""
