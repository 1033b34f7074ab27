"""The kinds of figure. A place is a share of the width or the height, from the top left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from worldboard.app._pages._axes import Axis, with_room

Role = Literal["subject", "muted", "rival", "third", "fourth"]
"""A colour. Each also has its own dashes or a hollow mark, for those who cannot tell colours."""
Shape = Literal["circle", "square", "diamond"]
Place = tuple[float, float]

OUTLINES: Mapping[Shape, str] = {
    "circle": "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0Z",
    "square": "M-3.75-3.75h7.5v7.5h-7.5Z",
    "diamond": "M0-5.5 5.5 0 0 5.5-5.5 0Z",
}
"""As SVG paths around the origin."""

_LONGEST_NAME = 20


@dataclass(frozen=True)
class Key:
    """A line of the legend."""

    label: str
    role: Role = "subject"
    glyph: Shape | Literal["line", "area", "stretch", "whisker"] = "circle"


@dataclass(frozen=True)
class Numbers:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Figure:
    title: str
    source: str = ""
    """Whose figures they are, and of which board. A file has no page around it to say so."""
    note: str = ""
    keys: Sequence[Key] = ()
    numbers: Numbers | None = None
    """None where the page sets the chart itself as a table."""


@dataclass(frozen=True)
class Reading:
    """A value on a row's axis."""

    at: float
    tip: str
    span: tuple[float, float] | None = None
    role: Role = "subject"
    shape: Shape = "circle"
    ticks: Sequence[float] = ()
    lane: int = 0
    """-1 is above the middle of the row, and 1 below it."""


@dataclass(frozen=True, kw_only=True)
class Row:
    label: str
    detail: str = ""
    rank: str = ""
    readings: Sequence[Reading] = ()
    value: str = ""
    remark: str = ""
    """Under the value, as its interval is."""
    ends: tuple[str, str] | None = None
    """The labels of its own axis, if the rows share none."""


@dataclass(frozen=True, kw_only=True)
class Rows(Figure):
    rows: Sequence[Row]
    axis: Axis | None
    x_label: str = ""
    guides: Sequence[tuple[float, Role]] = ()
    """Upright lines through all the rows."""


@dataclass(frozen=True, kw_only=True)
class Graph(Figure):
    rows: Sequence[Row]
    """Each has one reading, which is its node."""
    edges: Sequence[tuple[int, int, bool]]
    """Two rows, and whether it skips a layer. Those are faint, as they cross other nodes."""


@dataclass(frozen=True)
class Mark:
    place: Place
    tip: str = ""
    role: Role = "subject"
    shape: Shape = "circle"
    across: tuple[float, float] | None = None
    upright: tuple[float, float] | None = None


@dataclass(frozen=True)
class Path:
    places: Sequence[Place]
    role: Role = "subject"

    def drawn(self, width: float, height: float) -> str:
        return "M" + " ".join(f"{x * width:.5g},{y * height:.5g}" for x, y in self.places)


@dataclass(frozen=True)
class Step:
    """An upright slice, which tells of all the curves that pass through it."""

    left: float
    right: float
    tip: str


@dataclass(frozen=True, kw_only=True)
class Plot(Figure):
    x: Axis
    y: Axis
    x_label: str
    y_label: str
    marks: Sequence[Mark] = ()
    lines: Sequence[Path] = ()
    areas: Sequence[Path] = ()
    steps: Sequence[Step] = ()
    stretch: tuple[float, float] | None = None
    names: Sequence[tuple[Place, str]] = ()
    """Those that most deserve the room come first."""
    crowded: bool = False

    def names_that_fit(self, width: float) -> list[tuple[Place, str, bool]]:
        """Each with whether it stands right of its mark. `width` is that of a long one."""
        fits = with_room((place for place, _ in self.names), width)
        return [
            (place, _shortened(name), place[0] < width)
            for (place, name), has_room in zip(self.names, fits, strict=True)
            if has_room
        ]


@dataclass(frozen=True)
class Tile:
    text: str
    tip: str
    shade: int | None
    """From 0 to 4. None where there is no figure."""


@dataclass(frozen=True, kw_only=True)
class Grid(Figure):
    x_label: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Tile]]]


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
