"""Draws marks and curves between two axes."""

from worldboard.app._lettering import width
from worldboard.app._pages._figures import Plot
from worldboard.app._pages._svg._sheet import INK, MARGIN, SMALL, SOFT, TYPE, WASH, WIDTH, Sheet

_HEIGHT = 300
_NAME_SHARE = 0.22


def draw_plot(sheet: Sheet, plot: Plot) -> None:
    left = MARGIN + 8 + max((width(label, SMALL) for label in plot.y.ticks.values()), default=0)
    left += 20 * bool(plot.y_label)
    wide = WIDTH - 2 * MARGIN - left
    sheet.parent = sheet.add("g", transform=f"translate({left:.2f} {sheet.bottom:.2f})")
    sheet.bottom += _HEIGHT + 42
    if stretch := plot.stretch:
        length = (stretch[1] - stretch[0]) * wide
        sheet.add("rect", x=stretch[0] * wide, width=length, height=_HEIGHT, fill=WASH)
    _draw_axes(sheet, plot, left, wide)
    for area in plot.areas:
        sheet.area(area.drawn(wide, _HEIGHT), area.role)
    for line in plot.lines:
        sheet.line(line.drawn(wide, _HEIGHT), line.role)
    _draw_marks(sheet, plot, wide)
    for (x, y), name, is_right in plot.names_that_fit(_NAME_SHARE):
        aside, anchor = (7, None) if is_right else (-7, "end")
        sheet.text(name, x * wide + aside, y * _HEIGHT - 10, SMALL, anchor, INK)


def _draw_axes(sheet: Sheet, plot: Plot, left: float, wide: float) -> None:
    for tick, label in plot.y.ticks.items():
        y = plot.y.share(tick) * _HEIGHT
        sheet.rule(0, y, wide, y)
        sheet.text(label, -8, y, SMALL, "end")
    for tick, label in plot.x.ticks.items():
        x = plot.x.share(tick) * wide
        sheet.rule(x, _HEIGHT, x, _HEIGHT + 4, stroke=SOFT)
        sheet.text(label, x, _HEIGHT + 13, SMALL, "middle")
    sheet.rule(0, _HEIGHT, wide, _HEIGHT, stroke=SOFT)
    sheet.text(plot.x_label, wide / 2, _HEIGHT + 31, TYPE, "middle")
    upright = f"translate({MARGIN + 6 - left:.2f} {_HEIGHT / 2}) rotate(-90)"
    sheet.text(plot.y_label, 0, 0, TYPE, "middle", transform=upright)


def _draw_marks(sheet: Sheet, plot: Plot, wide: float) -> None:
    for mark in sorted(plot.marks, key=lambda mark: mark.role != "muted"):
        x, y = mark.place[0] * wide, mark.place[1] * _HEIGHT
        if span := mark.across:
            sheet.whisker(span[0] * wide, y, span[1] * wide, y, mark.role, 2)
        if span := mark.upright:
            sheet.whisker(x, span[0] * _HEIGHT, x, span[1] * _HEIGHT, mark.role, 2)
        is_small = not mark.tip or (plot.crowded and mark.role == "muted")
        sheet.mark(x, y, mark.role, mark.shape, mark.tip, 0.6 if is_small else 1)
