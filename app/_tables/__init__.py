"""A board as a file for papers and scripts. Every format is written from one `BoardTable`."""

from collections.abc import Callable
from dataclasses import dataclass

from worldboard.app._tables import _latex, _markdown, _parquet, spreadsheet
from worldboard.app._tables.table import BoardTable

__all__ = ["FORMATS", "BoardTable", "Format"]


@dataclass(frozen=True)
class Format:
    name: str
    media_type: str
    write: Callable[[BoardTable], bytes]
    about: str


FORMATS = {
    "tex": Format(
        "LaTeX",
        "text/x-tex",
        _latex.write,
        "A `table` that needs only `booktabs`. A score is bold only where its lead is real.",
    ),
    "md": Format(
        "Markdown",
        "text/markdown",
        _markdown.write,
        "A pipe table with its caption. A score is bold only where its lead is real.",
    ),
    "csv": Format(
        "CSV",
        "text/csv",
        spreadsheet.write,
        "UTF-8 with a byte-order mark. Text that a spreadsheet would run as a formula gets a "
        "leading apostrophe.",
    ),
    "parquet": Format(
        "parquet",
        "application/vnd.apache.parquet",
        _parquet.write,
        "The columns of the CSV, with types and nulls, and with names as they are.",
    ),
}
"""By suffix."""
