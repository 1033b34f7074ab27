"""Finds the blobs that a database needs, in any schema."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Column, Connection, Table, select

from worldboard.store.blobs import Blobs, MissingBlob, is_key

_LISTINGS: dict[str, Callable[[Any], Iterable[str]]] = {
    "version.digest": lambda manifest: manifest["files"].values(),
    "submission.pieces": lambda pieces: pieces.values(),
}
"""The columns whose blob is JSON that names more blobs."""
_IN_JSON = {"data_import.order": "blob"}


@dataclass
class References:
    needed: dict[str, str] = field(default_factory=dict)
    """By key, a column that needs it."""
    _listings: dict[str, str] = field(default_factory=dict)

    def read_rows(self, connection: Connection, tables: Iterable[Table]) -> None:
        for table in tables:
            for column in table.columns:
                name = f"{table.name}.{column.name}"
                for key in _keys_in(connection, column, name):
                    self.needed[key] = name
                    if name in _LISTINGS:
                        self._listings[key] = name

    def read_listings(self, blobs: Blobs, *, pass_over_missing: bool = False) -> None:
        """Needs no transaction. Raises MissingBlob, since what that one names is then unknown."""
        for key, name in self._listings.items():
            try:
                listing = json.loads(b"".join(blobs.chunks(key)))
            except MissingBlob:
                if not pass_over_missing:
                    raise
            else:
                self.needed.update(dict.fromkeys(_LISTINGS[name](listing), name))


def _keys_in(connection: Connection, column: Column[Any], name: str) -> Iterator[str]:
    if column.name.rpartition("_")[2] == "blob" or name in _LISTINGS or name in _IN_JSON:
        for value in connection.scalars(select(column).execution_options(yield_per=5000)):
            key = value.get(_IN_JSON[name]) if name in _IN_JSON else value
            if is_key(key):
                yield key
