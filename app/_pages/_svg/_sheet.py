"""The sheet that a figure is drawn on, from the top down, with its title, legend and note."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from worldboard.app._lettering import for_xml, width, wrap
from worldboard.app._pages._figures import OUTLINES, Key, Role, Shape

WIDTH, MARGIN = 680, 16
TYPE, SMALL = 12, 10.5
INK, SOFT, RULE, WASH, WHITE = "#1c2524", "#59625f", "#dcdfde", "#e2efeb", "#ffffff"
COLOURS: Mapping[Role, str] = {
    "subject": "#11605c",
    "muted": "#6b7370",
    "rival": "#c77c0a",
    "third": "#6a4fc2",
    "fourth": INK,
}

_DASHES: Mapping[Role, str] = {"rival": "6 4", "third": "2 4", "fourth": "9 3 2 3"}
_GLYPH = 22
_LEADING = 1.35

Value = str | float | None


class Sheet:
    def __init__(self, title: str, source: str):
        self.root = self.parent = Element("svg", xmlns="http://www.w3.org/2000/svg")
        self.bottom: float = MARGIN
        """How far down it is filled."""
        self.add("title").text = for_xml(title)
        self._paper = self.add("rect", width=WIDTH, fill=WHITE)
        # Bold type is wider than it is measured.
        self._paragraph(title, 15, room=0.9, fill=INK, font_weight="bold")
        self._paragraph(source, TYPE, fill=SOFT)
        self.bottom += 14

    def add(self, tag: str, tip: str = "", **attributes: Value) -> Element:
        element = SubElement(self.parent, tag)
        _set(element, attributes)
        if tip:
            SubElement(element, "title").text = for_xml(tip)
        return element

    def text(
        self,
        words: str,
        x: float,
        y: float,
        size: float = TYPE,
        anchor: str | None = None,
        fill: str = SOFT,
        **more: Value,
    ) -> None:
        """`y` is the middle of the line."""
        if words:
            place = {"x": x, "y": y + 0.35 * size, "text_anchor": anchor}
            self.add("text", "", font_size=size, fill=fill, **place, **more).text = for_xml(words)

    def rule(self, x1: float, y1: float, x2: float, y2: float, **stroke: Value) -> None:
        self.add("line", "", x1=x1, y1=y1, x2=x2, y2=y2, **{"stroke": RULE, **stroke})

    def whisker(
        self, x1: float, y1: float, x2: float, y2: float, role: Role, thickness: float = 5
    ) -> None:
        self.rule(x1, y1, x2, y2, stroke=COLOURS[role], stroke_width=thickness, opacity=0.4)

    def line(self, path: str, role: Role, thickness: float = 2) -> None:
        stroke = {"stroke": COLOURS[role], "stroke_dasharray": _DASHES.get(role)}
        self.add(
            "path",
            "",
            d=path,
            fill="none",
            stroke_width=thickness,
            stroke_linejoin="round",
            **stroke,
        )

    def area(self, path: str, role: Role) -> None:
        self.add("path", d=f"{path}Z", fill=COLOURS[role], opacity=0.18)

    def mark(
        self, x: float, y: float, role: Role, shape: Shape, tip: str = "", scale: float = 1
    ) -> None:
        self.add(
            "path",
            tip,
            d=OUTLINES[shape],
            transform=f"translate({x:.2f} {y:.2f}){f' scale({scale})' * (scale != 1)}",
            fill=WHITE if role == "muted" else COLOURS[role],
            stroke=COLOURS[role],
            stroke_width=1.5,
        )

    def finished(self, keys: Sequence[Key], note: str) -> bytes:
        self.parent = self.root
        self._legend(keys)
        self.bottom += 6
        self._paragraph(note, SMALL, fill=SOFT)
        height = round(self.bottom + MARGIN)
        _set(self._paper, {"height": height})
        size: dict[str, Value] = {"width": WIDTH, "height": height}
        font = {"font_family": "Helvetica, Arial, sans-serif"}
        _set(self.root, {**size, "viewBox": f"0 0 {WIDTH} {height}", **font})
        drawing: bytes = tostring(self.root, encoding="utf-8", xml_declaration=True)
        return drawing

    def _paragraph(self, text: str, size: float, fill: str, room: float = 1, **more: Value) -> None:
        for line in wrap(text, size, room * (WIDTH - 2 * MARGIN)):
            self.text(line, MARGIN, self.bottom + size * _LEADING / 2, size, None, fill, **more)
            self.bottom += size * _LEADING

    def _legend(self, keys: Sequence[Key]) -> None:
        left: float = WIDTH
        for key in keys:
            length = _GLYPH + 5 + width(key.label, SMALL)
            if left + length > WIDTH - MARGIN:
                left, self.bottom = MARGIN, self.bottom + 20
            self._glyph(key, left, self.bottom - 8)
            self.text(key.label, left + _GLYPH + 5, self.bottom - 8, SMALL, fill=INK)
            left += length + 12

    def _glyph(self, key: Key, left: float, y: float) -> None:
        match key.glyph:
            case "line":
                self.line(f"M{left:.2f} {y:.2f}h{_GLYPH}", key.role)
            case "whisker":
                self.whisker(left, y, left + _GLYPH, y, key.role)
            case "area":
                self.area(f"M{left:.2f} {y - 5:.2f}h{_GLYPH}v10h-{_GLYPH}", key.role)
            case "stretch":
                self.add("rect", x=left, y=y - 5, width=_GLYPH, height=10, fill=WASH)
            case shape:
                self.mark(left + _GLYPH - 6, y, key.role, shape)


def _set(element: Element, attributes: Mapping[str, Value]) -> None:
    for name, value in attributes.items():
        if value is not None:
            written = value if isinstance(value, str) else f"{round(value, 2):.10g}"
            element.set(name.replace("_", "-"), written)
