"""A board in parquet, with what its rows do not say as metadata."""

import io
from datetime import datetime

from worldboard.app._tables.table import BoardTable
from worldboard.schemas import BoardHead


def write(table: BoardTable) -> bytes:
    # Imported here, so that a web process grows by it only when it is asked for.
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {
        int: pa.int64(),
        float: pa.float64(),
        str: pa.string(),
        bool: pa.bool_(),
        datetime: pa.timestamp("us", "UTC"),
    }
    board = table.board
    metadata = {
        "benchmark": board.benchmark,
        "version": str(board.version),
        "digest": board.digest,
        "url": table.url,
        "board": board.model_dump_json(include=set(BoardHead.model_fields)),
    }
    schema = pa.schema({name: types[kind] for name, kind in table.columns.items()}, metadata)
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(table.rows, schema), file)
    return file.getvalue()
