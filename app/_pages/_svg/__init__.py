"""A figure as an SVG file that stands alone: no style sheet, script or link, and on white."""

import re

from flask import Response

from worldboard.app._pages._figures import Figure, Graph, Grid, Plot, Rows
from worldboard.app._pages._svg._grid import draw_grid
from worldboard.app._pages._svg._plot import draw_plot
from worldboard.app._pages._svg._rows import draw_graph, draw_rows
from worldboard.app._pages._svg._sheet import Sheet

__all__ = ["drawn", "file_name", "sent"]

_LONGEST_STEM = 100


def drawn(figure: Figure) -> bytes:
    sheet = Sheet(figure.title, figure.source)
    match figure:
        case Rows():
            draw_rows(sheet, figure)
        case Graph():
            draw_graph(sheet, figure)
        case Plot():
            draw_plot(sheet, figure)
        case Grid():
            draw_grid(sheet, figure)
    return sheet.finished(figure.keys, figure.note)


def file_name(*parts: str) -> str:
    stem = re.sub(r"[^a-z0-9]+", "-", " ".join(parts).lower())[:_LONGEST_STEM].strip("-")
    return f"{stem or 'figure'}.svg"


def sent(figure: Figure, *name: str) -> Response:
    response = Response(drawn(figure), mimetype="image/svg+xml")
    response.headers.set("Content-Disposition", "inline", filename=file_name(*name))
    return response
