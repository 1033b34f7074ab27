"""CSV that spreadsheets open safely."""

import csv
import io
import unicodedata
from collections.abc import Iterable
from datetime import datetime

from worldboard.app._tables.table import SOURCE_COLUMNS, BoardTable, Cells, source_cells
from worldboard.schemas import BoardHead

_FORMULA_STARTS = ("=", "+", "-", "@")


def write(table: BoardTable) -> bytes:
    return _csv(list(table.columns), table.rows)


def sourced(head: BoardHead, columns: Iterable[str], rows: Iterable[Cells]) -> bytes:
    """These columns of the rows, and then which board and view they are from."""
    source = source_cells(head)
    return _csv([*columns, *SOURCE_COLUMNS], (source | row for row in rows))


def _csv(header: list[str], rows: Iterable[Cells]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_written(row.get(column)) for column in header] for row in rows)
    # Without the byte-order mark, Excel reads the file in the machine's legacy encoding.
    return text.getvalue().encode("utf-8-sig")


def _written(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if not isinstance(value, str):
        return value
    # East Asian spreadsheets take the full-width signs for formulas too.
    is_formula = unicodedata.normalize("NFKC", value).lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value
