"""Charts as plain data, which a track describes and the pages draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True, kw_only=True)
class Chart:
    """A title and words. Its subclasses add something to draw."""

    kind: ClassVar[str] = "words"

    title: str
    note: str = ""
    """What is shown, and over which episodes."""
    context: str = ""
    """Figures from elsewhere. They are set apart and never drawn, as they are not comparable."""
    wide: bool = False
    """It takes a whole row."""


@dataclass(frozen=True)
class Dot:
    label: str
    value: float
    ci: tuple[float, float] | None = None
    detail: str = ""
    """A few words under the label, such as how many episodes the value is over."""
    marks: Sequence[float] = ()
    """The values behind it, such as each run's, drawn as ticks."""


@dataclass(frozen=True, kw_only=True)
class DotChart(Chart):
    """Labelled values on one axis, each with its interval if it has one."""

    kind: ClassVar[str] = "dots"

    dots: Sequence[Dot]
    axis: tuple[float, float] = (0.0, 1.0)
    percent: bool = False
    """Write 0.125 as 12.5%."""


@dataclass(frozen=True, kw_only=True)
class LineChart(Chart):
    kind: ClassVar[str] = "line"

    points: Sequence[tuple[float, float]]
    """(x, y), from left to right."""
    x_label: str
    y_label: str
    x_axis: tuple[float, float]
    y_axis: tuple[float, float] = (0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Tally(Chart):
    """Which of some things have a property: "3 of 43", and their names."""

    kind: ClassVar[str] = "tally"

    names: Sequence[str]
    out_of: int


@dataclass(frozen=True)
class Point:
    at: int
    value: float
    ci: tuple[float, float] | None = None


@dataclass(frozen=True)
class Series:
    label: str
    points: Sequence[Point]
    """From left to right."""
    baseline: bool = False
    """Drawn dashed and last, so that it shows where another curve is the same."""


@dataclass(frozen=True, kw_only=True)
class CurveChart(Chart):
    """Curves over whole steps, each with its band if it has one. The axes fit the points."""

    kind: ClassVar[str] = "curves"

    series: Sequence[Series]
    x_label: str
    y_label: str = ""
    shaded: tuple[int, int] | None = None
    """The first and last step of a stretch to pick out."""
    shaded_label: str = ""
    includes: Sequence[float] = ()
    """Values that the upright axis reaches in any case."""
    top: float | None = None
    """Where that axis stops, if a few values would flatten the rest."""


@dataclass(frozen=True)
class GridRow:
    label: str
    shares: Sequence[float | None]
    """From 0 to 1, one for each column. None where there is no figure."""


@dataclass(frozen=True, kw_only=True)
class GridChart(Chart):
    """Cells that are darker for a larger share. Many rows flow into several blocks."""

    kind: ClassVar[str] = "grid"

    columns: Sequence[str]
    """A few characters each."""
    rows: Sequence[GridRow]
    x_label: str
    out_of: int | None = None
    """Write a share as a count of so many, and not as a percentage."""


@dataclass(frozen=True)
class Finding:
    tone: Literal["good", "plain", "caution", "bad"]
    claim: str
    """One short sentence."""
    grounds: str = ""


@dataclass(frozen=True, kw_only=True)
class Findings(Chart):
    """A verdict in words. The first finding is its headline."""

    kind: ClassVar[str] = "findings"

    findings: Sequence[Finding]


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""


@dataclass(frozen=True)
class Row:
    head: Cell
    cells: Sequence[Cell] = ()
    instead: str = ""
    """Why the row has no figures."""


@dataclass(frozen=True, kw_only=True)
class Table(Chart):
    kind: ClassVar[str] = "table"

    headings: Sequence[str]
    """That of the rows' heads, and one for each cell."""
    rows: Sequence[Row]


@dataclass(frozen=True, kw_only=True)
class Player(Chart):
    """Where the showcase's `embed` plays a submission's `dev` episodes, the worst first."""

    kind: ClassVar[str] = "player"
