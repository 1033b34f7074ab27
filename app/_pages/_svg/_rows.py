"""Draws labelled rows: as dots with intervals, or as the nodes of a graph."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from worldboard.app._lettering import width, wrap
from worldboard.app._pages._figures import Graph, Row, Rows
from worldboard.app._pages._svg._sheet import COLOURS, INK, MARGIN, SMALL, SOFT, TYPE, WIDTH, Sheet

_WIDEST_LABEL = 220
_LINE, _PADDING, _LANE, _GAP = 14, 8, 8, 20


class _Table:
    """Writes the words of the rows, and leaves room between them for their marks."""

    def __init__(self, sheet: Sheet, rows: Sequence[Row]):
        ranks = _widest((row.rank for row in rows), TYPE)
        self._start = MARGIN + (ranks and ranks + 12)
        labels = [_lines_of(row) for row in rows]
        widest = max(width(line, size) for lines in labels for line, size in [*lines, ("", 0)])
        values = _widest((row.value for row in rows), TYPE)
        ends = _widest((end for row in rows for end in row.ends or ()), SMALL)
        inset = _GAP + (ends and ends + 4)
        self.left = self._start + widest + inset
        self.right = WIDTH - MARGIN - inset
        self.right -= max(values, _widest((row.remark for row in rows), SMALL))
        heights = [_height(row, len(lines)) for row, lines in zip(rows, labels, strict=True)]
        edges = list(accumulate(heights, initial=sheet.bottom))
        self.top, sheet.bottom = edges[0], edges[-1]
        self.middles = [top + height / 2 for top, height in zip(edges, heights, strict=False)]
        for row, lines, middle in zip(rows, labels, self.middles, strict=True):
            self._write(sheet, row, lines, middle)

    def x(self, share: float) -> float:
        return self.left + share * (self.right - self.left)

    def _write(self, sheet: Sheet, row: Row, lines: list[tuple[str, float]], middle: float) -> None:
        sheet.text(row.rank, MARGIN, middle, fill=INK)
        for index, (line, size) in enumerate(lines):
            y = middle + _LINE * (index - (len(lines) - 1) / 2)
            sheet.text(line, self._start, y, size, fill=INK if size == TYPE else SOFT)
        apart = _LINE / 2 * bool(row.remark)
        sheet.text(row.value, WIDTH - MARGIN, middle - apart, TYPE, "end", INK)
        sheet.text(row.remark, WIDTH - MARGIN, middle + apart, SMALL, "end")


def draw_rows(sheet: Sheet, figure: Rows) -> None:
    table = _Table(sheet, figure.rows)
    top, bottom = table.top, sheet.bottom
    if axis := figure.axis:
        for tick, label in axis.ticks.items():
            x = table.x(axis.share(tick))
            sheet.rule(x, top, x, bottom)
            sheet.text(label, x, bottom + 11, SMALL, "middle")
        sheet.text(figure.x_label, table.x(0.5), bottom + 28, TYPE, "middle")
        sheet.bottom += 38 if figure.x_label else 20
    for at, role in figure.guides:
        sheet.line(f"M{table.x(at):.2f} {top:.2f}V{bottom:.2f}", role, 1.5)
    for row, middle in zip(figure.rows, table.middles, strict=True):
        sheet.rule(table.left, middle, table.right, middle, opacity=1 if row.ends else 0.5)
        if row.ends:
            sheet.text(row.ends[0], table.left - 10, middle, SMALL, "end")
            sheet.text(row.ends[1], table.right + 10, middle, SMALL)
        _draw_readings(sheet, table, row, middle)


def draw_graph(sheet: Sheet, figure: Graph) -> None:
    table = _Table(sheet, figure.rows)
    across = [table.x(row.readings[0].at) for row in figure.rows]
    for middle in table.middles:
        sheet.rule(table.left, middle, table.right, middle, opacity=0.5)
    for better, worse, is_far in figure.edges:
        (x1, y1), (x2, y2) = ((across[end], table.middles[end]) for end in (better, worse))
        bend = (x1 + x2) / 2
        path = f"M{x1:.1f} {y1:.1f}C{bend:.1f} {y1:.1f} {bend:.1f} {y2:.1f} {x2:.1f} {y2:.1f}"
        sheet.line(path, "subject", 0.35 if is_far else 1)
    for row, middle in zip(figure.rows, table.middles, strict=True):
        _draw_readings(sheet, table, row, middle)


def _draw_readings(sheet: Sheet, table: _Table, row: Row, middle: float) -> None:
    for reading in row.readings:
        y = middle + _LANE * reading.lane
        if span := reading.span:
            sheet.whisker(table.x(span[0]), y, table.x(span[1]), y, reading.role)
        for x in map(table.x, reading.ticks):
            sheet.rule(x, y - 8, x, y + 8, stroke=COLOURS[reading.role])
        sheet.mark(table.x(reading.at), y, reading.role, reading.shape, reading.tip)


def _lines_of(row: Row) -> list[tuple[str, float]]:
    parts = ((row.label, TYPE), (row.detail, SMALL))
    return [(line, size) for text, size in parts for line in wrap(text, size, _WIDEST_LABEL)]


def _height(row: Row, lines: int) -> float:
    has_lanes = any(reading.lane for reading in row.readings)
    return _LINE * max(lines, 2 if row.remark else 1) + _PADDING * (2 if has_lanes else 1)


def _widest(texts: Iterable[str], size: float) -> float:
    return max((width(text, size) for text in texts), default=0)
