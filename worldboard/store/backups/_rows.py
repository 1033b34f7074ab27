"""A table's rows as JSON lines that mean the same to SQLite and PostgreSQL."""

import base64
import gzip
import json
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import islice
from typing import IO, Any

import sqlalchemy as sa
from sqlalchemy import Column, Connection, Table
from sqlalchemy.exc import DataError, IntegrityError

from worldboard.errors import InputError

_BATCH = 200
_SQLITE_IDS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq", sa.Integer))


def dump(connection: Connection, table: Table, output: IO[bytes]) -> int:
    """Gives the number of rows."""
    # JSON goes as its text, which keeps `null` apart from NULL, and the order of keys.
    columns = [sa.cast(each, sa.Text) if _is_json(each) else each for each in table.columns]
    count = 0
    with gzip.GzipFile("", "wb", compresslevel=3, fileobj=output) as lines:
        lines.write(json.dumps(table.columns.keys()).encode() + b"\n")
        for row in connection.execute(sa.select(*columns).execution_options(yield_per=_BATCH)):
            lines.write(json.dumps(tuple(row), default=_as_text).encode() + b"\n")
            count += 1
    return count


def load(connection: Connection, table: Table, source: IO[bytes]) -> int:
    """Gives the number of texts in which a NUL was replaced, since PostgreSQL holds none."""
    on_postgresql, replaced = connection.dialect.name != "sqlite", 0
    untyped = (sa.column(each.name, None if _is_json(each) else each.type) for each in table.c)
    insert = sa.table(table.name, *untyped).insert()
    with gzip.GzipFile("", "rb", fileobj=source) as lines:
        names = json.loads(lines.readline())
        if set(names) != set(table.columns.keys()):
            raise InputError(
                f"The backup's table {table.name} has other columns than its schema gives it. "
                "Restore it with the release that took it."
            )
        parsers = [_parser(table.columns[name]) for name in names]
        while batch := list(islice(lines, _BATCH)):
            rows: list[dict[str, Any]] = [{} for _ in batch]
            for row, line in zip(rows, batch, strict=True):
                for name, parse, value in zip(names, parsers, json.loads(line), strict=True):
                    if on_postgresql and isinstance(value, str) and "\0" in value:
                        value, replaced = value.replace("\0", "\ufffd"), replaced + 1
                    row[name] = value if value is None or parse is None else parse(value)
            try:
                connection.execute(insert, rows)
            except (DataError, IntegrityError) as error:
                cause = str(error.orig).partition("\n")[0]
                raise InputError(
                    f"This database refuses a row of the table {table.name}: {cause}. Correct it "
                    "in the old site and take another backup, or restore on the same kind of "
                    "database."
                ) from None
    return replaced


def last_id(connection: Connection, table: Table) -> int | None:
    """The highest that it has given, which may be that of a row that is gone."""
    if connection.dialect.name == "sqlite":
        found = sa.select(_SQLITE_IDS.c.seq).filter_by(name=table.name)
        return connection.execute(found).scalar_one_or_none()
    sequence = _sequence(connection, table)
    return connection.scalar(sa.text(f"SELECT last_value FROM {sequence}")) if sequence else None


def continue_ids(connection: Connection, table: Table, last: int) -> None:
    """New rows get ids above `last`, and above those of all rows."""
    if connection.dialect.name != "sqlite":
        if sequence := _sequence(connection, table):
            highest = connection.scalar(sa.select(sa.func.max(table.autoincrement_column))) or 0
            if last := max(last, highest):
                connection.execute(sa.select(sa.func.setval(sequence, last)))
    elif last > (last_id(connection, table) or 0):
        # Only a table made with AUTOINCREMENT heeds this.
        connection.execute(_SQLITE_IDS.delete().filter_by(name=table.name))
        connection.execute(_SQLITE_IDS.insert().values(name=table.name, seq=last))


def _sequence(connection: Connection, table: Table) -> str | None:
    if table.autoincrement_column is None:
        return None
    name = connection.dialect.identifier_preparer.quote(table.name)
    found = sa.func.pg_get_serial_sequence(name, table.autoincrement_column.name)
    sequence: str | None = connection.scalar(sa.select(found))
    return sequence


def _is_json(column: Column[Any]) -> bool:
    return isinstance(column.type, sa.JSON)


def _as_text(value: datetime | bytes) -> str:
    if isinstance(value, datetime):
        # SQLite holds UTC with no zone, and PostgreSQL answers in the server's.
        return (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)).isoformat()
    return base64.b64encode(value).decode()


def _parser(column: Column[Any]) -> Callable[[str], object] | None:
    if isinstance(column.type, sa.DateTime):
        return datetime.fromisoformat
    return base64.b64decode if isinstance(column.type, sa.LargeBinary) else None
