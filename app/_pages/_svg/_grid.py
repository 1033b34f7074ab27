"""Draws a grid whose cells are darker for a larger share."""

from worldboard.app._lettering import width, wrap
from worldboard.app._pages._figures import Grid
from worldboard.app._pages._svg._sheet import COLOURS, INK, MARGIN, SMALL, TYPE, WHITE, WIDTH, Sheet

_SHADES = ("#f1f2f1", "#cfe5e1", "#a3cec8", "#6fb3ab", COLOURS["subject"])
_WIDEST_LABEL, _WIDEST_CELL, _LINE = 220, 64, 14


def draw_grid(sheet: Sheet, grid: Grid) -> None:
    labels = [wrap(label, TYPE, _WIDEST_LABEL) for label, _ in grid.rows]
    left = MARGIN + 8 + max((width(line, TYPE) for each in labels for line in each), default=0)
    cell = min(_WIDEST_CELL, (WIDTH - MARGIN - left) / (len(grid.columns) or 1))
    size = min(SMALL, cell / 3)
    sheet.text(grid.x_label, left + cell * len(grid.columns) / 2, sheet.bottom + 4, TYPE, "middle")
    for index, column in enumerate(grid.columns):
        sheet.text(column, left + cell * (index + 0.5), sheet.bottom + 21, size, "middle")
    sheet.bottom += 30
    for lines, (_, tiles) in zip(labels, grid.rows, strict=True):
        top, height = sheet.bottom, _LINE * max(len(lines), 1) + 6
        for index, line in enumerate(lines):
            sheet.text(line, left - 8, top + 3 + _LINE * (index + 0.5), TYPE, "end", INK)
        for index, tile in enumerate(tiles):
            x, fill = left + cell * index, WHITE if tile.shade is None else _SHADES[tile.shade]
            sheet.add(
                "rect", tile.tip, x=x + 1, y=top + 1, width=cell - 2, height=height - 2, fill=fill
            )
            ink = WHITE if fill == _SHADES[-1] else INK
            sheet.text(tile.text, x + cell / 2, top + height / 2, size, "middle", ink)
        sheet.bottom += height
