"""A script's results, as Markdown. They are printed, and the runner gets a copy for the docs."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

COPY_TO = "BENCHMARK_FIGURES"
"""Names the file for that copy. Standard output would also hold what servers and peers print."""


def say(paragraph: str) -> None:
    _write(f"{paragraph}\n\n")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, labels: int = 1) -> None:
    """Shows each row as it comes. Columns after the `labels` are numbers, and may be left out."""
    _write(_line(headings) + "|" + "---|" * labels + "--:|" * (len(headings) - labels) + "\n")
    for row in rows:
        _write(_line([*row, *[""] * (len(headings) - len(row))]))
    _write("\n")


def headline(what: str, figure: str) -> None:
    """A row for the README."""
    _write(f"<!-- headline: {what} | {figure} -->\n\n")


def span(values: Iterable[float], form: str) -> str:
    """As in "7 to 24", or "7" if both ends look alike."""
    ordered = sorted(values)
    low, high = format(ordered[0], form), format(ordered[-1], form)
    return low if low == high else f"{low} to {high}"


def _line(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |\n"


def _write(text: str) -> None:
    print(text, end="", flush=True)
    if path := os.environ.get(COPY_TO):
        with Path(path).open("a", encoding="utf-8") as copy:
            copy.write(text)
