"""A board as LaTeX floats that need only booktabs."""

import re
import textwrap
from collections.abc import Iterator

from worldboard.app._tables._printed import Cell, Heading, Printed
from worldboard.app._tables.table import BoardTable
from worldboard.app._tex import escaped
from worldboard.schemas.notation import view_name

_LINES_IN_A_FLOAT = 32
"""A float cannot break, and LaTeX drops what runs off the page without an error."""
_LINE_CHARACTERS = 32
_HEADING_CHARACTERS = 12
_AFTER_A_DELIMITER = re.compile(r"(?<=[/?&=])(?!/)")
_RAGGED_BREAK = r"\hfil\penalty0\hfilneg{}"

_PREAMBLE = r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit."
_FLOAT = r"""\begin{table}[%(place)s]
\centering
%(caption)s
\smallskip
\small
\setlength{\tabcolsep}{4pt}
\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\begin{tabular}{%(columns)s}
\toprule
%(headings)s
\midrule
%(rows)s\bottomrule
\end{tabular}}
\end{table}
"""


def write(table: BoardTable) -> bytes:
    printed = Printed.of(table)
    title = escaped(printed.title)
    address = _RAGGED_BREAK.join(map(escaped, _AFTER_A_DELIMITER.split(table.url)))
    caption = (
        rf"\caption[{title}]{{{title}. {escaped(printed.caption)} \texttt{{{address}}}}}"
        f"\n\\label{{tab:{_label(table)}}}"
    )
    continued = rf"\addtocounter{{table}}{{-1}}\caption[]{{{title}, continued.}}"
    first, *others = _pages(printed.rows)
    floats = [
        _float(printed, first, "tbp", caption),
        # LaTeX can hold back only so many floats.
        *(_float(printed, rows, "p", continued) + "\\clearpage\n" for rows in others),
    ]
    return "\n".join([f"% {table.url}", _PREAMBLE, *floats]).encode()


def _float(printed: Printed, rows: list[list[Cell]], place: str, caption: str) -> str:
    return _FLOAT % {
        "place": place,
        "caption": caption,
        "columns": "".join("r" if each.is_figure else "l" for each in printed.headings),
        "headings": " & ".join(map(_heading, printed.headings)) + r" \\",
        "rows": "".join(" & ".join(map(_cell, row)) + " \\\\\n" for row in rows),
    }


def _pages(rows: list[list[Cell]]) -> Iterator[list[list[Cell]]]:
    page: list[list[Cell]] = []
    lines = 0
    for row in rows:
        height = max(len(_lines(cell.text, _LINE_CHARACTERS)) for cell in row)
        if lines + height > _LINES_IN_A_FLOAT:
            yield page
            page, lines = [], 0
        page.append(row)
        lines += height
    yield page


def _heading(heading: Heading) -> str:
    lines = textwrap.wrap(heading.text, _HEADING_CHARACTERS, break_long_words=False)
    return _stacked(lines, "b", "r")


def _cell(cell: Cell) -> str:
    text = _stacked(_lines(cell.text, _LINE_CHARACTERS), "t", "l")
    return rf"\textbf{{{text}}}" if cell.is_bold else text


def _lines(text: str, width: int) -> list[str]:
    """A column of a fixed width would not break a long word. One that is a little long stays."""
    return [text] if len(text) <= 1.5 * width else textwrap.wrap(text, width)


def _stacked(lines: list[str], anchor: str, side: str) -> str:
    body = r"\\".join(map(escaped, lines))
    stack = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"
    return stack if len(lines) > 1 else body


def _label(table: BoardTable) -> str:
    """A paper may hold several views of one board."""
    return re.sub(r"[^A-Za-z0-9]+", "-", view_name(table.board, table.board.view.aggregate))
