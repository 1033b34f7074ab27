"""Charts as one HTML file that needs no server, drawn by the templates of the site's pages."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

import worldboard
from worldboard.app._pages import _figures, _svg
from worldboard.app._pages._wording import FILTERS
from worldboard.protocol import Json
from worldboard.tracks import Chart, Showcase

_TEMPLATES = Path(worldboard.__file__).parent / "templates"
_SHEETS = ("base.css", "scores.css", "figures.css", "charts.css")


def render(
    title: str, subtitle: str, charts: Sequence[Chart], showcase: Showcase, reel: Json
) -> str:
    """A `Player` among the charts is filled by `project` of the showcase's `player.js`."""
    sheets = [*(_TEMPLATES / "static" / name for name in _SHEETS), showcase.static / "showcase.css"]
    style = "\n".join(sheet.read_text("utf-8") for sheet in sheets)
    script = (showcase.static / "player.js").read_text("utf-8") + (
        'const reel = JSON.parse(document.getElementById("reel").textContent);\n'
        'project(document.getElementById("player"), reel);\n'
    )
    tooltips = (_TEMPLATES / "static" / "figures.js").read_text("utf-8")
    scripts = (script, tooltips)
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(FILTERS)
    environment.globals.update(figures=_figures)
    return environment.get_template("standalone.html").render(
        title=title,
        subtitle=subtitle,
        drawn=charts,
        addresses=[_address_of(chart, f"{title}\n{subtitle}") for chart in charts],
        filenames=[_svg.file_name(title, chart.title) for chart in charts],
        release=version("worldboard"),
        style=Markup(style),
        scripts=map(Markup, scripts),
        reel=reel,
        policy=f"default-src 'none'; style-src {_hash(style)}; "
        f"script-src {' '.join(map(_hash, scripts))}",
    )


def _address_of(chart: Chart, source: str) -> str | None:
    """It holds the whole SVG file."""
    if (figure := _figures.of_chart(chart)) is None:
        return None
    drawing = _svg.drawn(replace(figure, source=source))
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing).decode()}"


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
