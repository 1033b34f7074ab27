"""A board as a pipe table, as GitHub, pandoc and notebooks read it."""

import re
from collections.abc import Iterable

from worldboard.app._tables._printed import Cell, Printed
from worldboard.app._tables.table import BoardTable

# Markup, with that of mathematics, emoji and citations, and the dot that makes a bare host a link.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$^@#{}]|:(?=\S)|\.(?=[^\W\d])|(?<=www)\.", re.IGNORECASE)


def write(table: BoardTable) -> bytes:
    printed = Printed.of(table)
    lines = [
        _row(_escaped(each.text) for each in printed.headings),
        _row("--:" if each.is_figure else ":--" for each in printed.headings),
        *(_row(map(_cell, row)) for row in printed.rows),
        "",
        f"{_escaped(f'{printed.title}. {printed.caption}')} <{table.url}>\n",
    ]
    return "\n".join(lines).encode()


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: Cell) -> str:
    return f"**{_escaped(cell.text)}**" if cell.is_bold else _escaped(cell.text)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
