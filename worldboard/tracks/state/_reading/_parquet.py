"""Predictions in parquet, a row for each window: as the data set's bytes, or as nested lists."""

import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from worldboard.limits import MIB
from worldboard.states._tensors import CellError, decode
from worldboard.tracks._uploads._archives import Member
from worldboard.tracks._uploads._blobs import AsFile
from worldboard.tracks._uploads._refusals import damaged, shown, some
from worldboard.tracks.state._reading._expected import (
    IDS,
    STATES,
    TERMINALS,
    Expected,
    Row,
    refusal,
)

_ROWS_AT_ONCE = 16
_LISTS = (pa.ListScalar, pa.LargeListScalar, pa.FixedSizeListScalar)


def rows_of_parquet(member: Member, expected: Expected) -> Iterator[Row]:
    # A page of tensors may be as long as the file.
    size = member.size
    file = AsFile(member.open(), size, longest_read=size) if size else io.BytesIO(member.content())
    try:
        table = pq.ParquetFile(file, buffer_size=MIB, pre_buffer=False)
        schema, names = table.schema_arrow, table.schema_arrow.names
        id, states, terminals = (_first(schema, each) for each in (IDS, STATES, TERMINALS))
        if id is None or states is None:
            expected.pass_over(
                f"{member.name} has no column {'states' if id else 'id'}, but {some(names)}. Give "
                "a row for each window, with id, states, states_shape and states_dtype."
            )
            return
        wanted = [id, *(f"{a}{b}" for a in (states, terminals) for b in ("", "_shape", "_dtype"))]
        columns = [name for name in wanted if name in names]
        for batch in table.iter_batches(_ROWS_AT_ONCE, columns=columns, use_threads=False):
            for index in range(batch.num_rows):
                cells = {name: batch[name][index] for name in columns}
                yield _row(member.name, cells, id, states, terminals)
    except (pa.ArrowException, OSError, KeyError, UnicodeError) as error:
        raise damaged(member.name, error) from None


def _row(file: str, cells: dict[str, Any], id: str, states: str, terminals: str | None) -> Row:
    name = cells[id].as_py()
    name = name.decode(errors="replace") if isinstance(name, bytes) else str(name)
    try:
        if (predicted := _tensor(states, cells)) is None:
            raise CellError(states, "it is null. Give every window a prediction.")
        return Row(name, file, predicted, _tensor(terminals, cells) if terminals else None)
    except CellError as error:
        raise refusal(name, file, error) from None


def _tensor(column: str, cells: dict[str, Any]) -> NDArray[Any] | None:
    cell = cells[column]
    beside = {name: cells[name].as_py() for name in cells if name.startswith(f"{column}_")}
    if not cell.is_valid:
        return None
    if isinstance(cell, pa.FixedShapeTensorScalar):
        return np.asarray(cell.to_numpy())
    if not isinstance(cell, _LISTS):
        return decode(column, {column: cell.as_py(), **beside})
    tensor = _nested(column, cell.values)
    if tensor.ndim > 1 or beside.get(f"{column}_shape") is None:
        return tensor
    shape = beside[f"{column}_shape"]
    try:
        return tensor.reshape(json.loads(shape) if isinstance(shape, str) else shape)
    except (TypeError, ValueError, RecursionError):
        raise CellError(
            column,
            f"its {tensor.size:,} numbers do not fit the shape {shown(str(shape))}. Save both "
            "from the same array.",
        ) from None


def _nested(column: str, values: Any) -> NDArray[Any]:
    shape = [len(values)]
    while isinstance(values, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        lengths = set(values.value_lengths().to_pylist())
        if len(lengths) != 1 or None in lengths:
            raise CellError(column, "its lists differ in length. Give every step every entity.")
        shape.append(lengths.pop())
        values = values.flatten()
    tensor = np.asarray(values.to_numpy(zero_copy_only=False))
    if tensor.dtype.kind not in "biuf":
        raise CellError(column, f"it holds {shown(str(values.type))}. Give plain numbers.")
    return tensor.reshape(shape)


def _first(schema: Any, names: Sequence[str]) -> str | None:
    """A column of single numbers is the last choice: an `id` or a `rollout` may count the rows."""
    counters = {
        each.name
        for each in schema
        if pa.types.is_primitive(each.type) and not pa.types.is_fixed_size_binary(each.type)
    }
    present = [each for name in names for each in schema.names if each.lower() == name]
    return min(present, key=counters.__contains__, default=None)
