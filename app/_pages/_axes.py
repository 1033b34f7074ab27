"""The axes of a plot. Places are shares of its size, so it fits any screen at one type size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

from worldboard.schemas import BoardHead, CostBoard

_MOST_STEPS = 6
_MARGIN = 0.04
_NARROWEST = 1e-4
_WIDE_RATIO = 20
_HOUR, _DAY = 3600, 86_400
_TIME_STEPS = (
    *(minutes * 60 for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * _HOUR for hours in (1, 2, 3, 6, 12)),
    *(days * _DAY for days in (1, 2, 4, 7, 14)),
)
_LABEL_HEIGHT = 0.045


class _Scored(Protocol):
    score: float
    ci: tuple[float, float] | None


@dataclass(frozen=True)
class Axis:
    start: float
    """The value at the left, or at the top."""
    end: float
    ticks: dict[float, str]
    logarithmic: bool = False

    def share(self, value: float) -> float:
        """From 0 to 1. A value beyond an end is drawn at it."""
        if self.logarithmic:
            share = math.log(value / self.start) / math.log(self.end / self.start)
        else:
            share = (value - self.start) / (self.end - self.start or 1)
        return min(max(share, 0.0), 1.0)

    def span(self, ci: tuple[float, float] | None) -> tuple[float, float] | None:
        return (self.share(ci[0]), self.share(ci[1])) if ci else None

    def at(self, value: float) -> str:
        return f"{self.share(value):.2%}"


def in_quarters(start: float, end: float, *, percent: bool = False) -> Axis:
    ticks = [start + (end - start) * quarter / 4 for quarter in range(5)]
    labels = {tick: f"{_figure(100 * tick)}%" if percent else _figure(tick) for tick in ticks}
    return Axis(start, end, labels)


def of_scores(head: BoardHead, rows: Iterable[_Scored], *, upright: bool = True) -> Axis:
    """Wide enough for the intervals. Better is always up, or to the right."""
    values = [value for row in rows for value in (row.score, *(row.ci or ()))]
    low, high = min(values), max(values)
    axis = _linear(*((low, high) if high - low > _NARROWEST else head.score_range))
    is_falling = upright != head.lower_is_better
    return Axis(axis.end, axis.start, axis.ticks) if is_falling else axis


def of_costs(board: CostBoard) -> Axis:
    costs = [entry.cost[board.cost] for entry in board.entries]
    low, high = min(costs), max(costs)
    if low <= 0 or high / low < _WIDE_RATIO:
        return _linear(0, high or 1)
    margin = (high / low) ** _MARGIN
    start, end = low / margin, high * margin
    powers = range(math.floor(math.log10(start)), math.ceil(math.log10(end)) + 1)
    multiples = (1, 3) if len(powers) <= _MOST_STEPS - 1 else (1,)
    ticks = (multiple * 10.0**power for power in powers for multiple in multiples)
    return Axis(start, end, {t: _figure(t) for t in ticks if start <= t <= end}, logarithmic=True)


def of_times(times: Sequence[datetime]) -> Axis:
    """In seconds since the epoch."""
    first, last = min(times).timestamp(), max(times).timestamp()
    margin = max((last - first) * _MARGIN, 60)
    start, end = first - margin, last + margin
    least = (end - start) / (_MOST_STEPS - 1)
    ticks: Iterable[float]
    if step := next((each for each in _TIME_STEPS if each >= least), None):
        layout = "%H:%M" if step < _DAY else "%-d %b"
        ticks = range(math.ceil(start / step) * step, math.ceil(end), step)
    else:
        layout, ticks = "%b %Y", _month_starts(start, end, every=math.ceil(least / (30 * _DAY)))
    labels = {tick: f"{datetime.fromtimestamp(tick, UTC):{layout}}" for tick in ticks}
    return Axis(start, end, labels)


def with_room(points: Iterable[tuple[float, float]], width: float) -> list[bool]:
    """Which points have room for a label, the earlier first. All is in shares of the axes."""
    taken: list[tuple[float, float]] = []
    fits = []
    for x, y in points:
        fits.append(all(abs(x - u) > width or abs(y - v) > _LABEL_HEIGHT for u, v in taken))
        if fits[-1]:
            taken.append((x, y))
    return fits


def _month_starts(start: float, end: float, every: int) -> list[float]:
    first, last = (datetime.fromtimestamp(each, UTC).year for each in (start, end))
    months = (divmod(month, 12) for month in range(12 * first, 12 * (last + 1), every))
    starts = (datetime(year, month + 1, 1, tzinfo=UTC).timestamp() for year, month in months)
    return [each for each in starts if start <= each <= end]


def _linear(low: float, high: float) -> Axis:
    least = (high - low) / _MOST_STEPS
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * multiple for multiple in (1, 2, 5, 10) if unit * multiple >= least)
    start, end = low - (high - low) * _MARGIN, high + (high - low) * _MARGIN
    ticks = (count * step for count in range(math.ceil(start / step), math.floor(end / step) + 1))
    return Axis(start, end, {tick: _figure(tick) for tick in ticks})


def _figure(value: float) -> str:
    return f"{value:z,.6f}".rstrip("0").rstrip(".")
