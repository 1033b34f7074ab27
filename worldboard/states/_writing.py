"""Writes a parquet file of the published format, a row group at a time."""

import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from worldboard.errors import DatasetError
from worldboard.limits import MIB
from worldboard.states._rows import COLUMNS, COUNTS, to_row
from worldboard.states._trajectory import TENSORS, Trajectory

GROUP_BYTES = 16 * MIB


def write(
    path: str | os.PathLike[str],
    trajectories: Iterable[Trajectory],
    *,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """The file appears whole or not at all. `metadata` goes in its footer."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    # The published loader reads a whole column at once, which may pass the 2 GiB of `binary`.
    types = dict.fromkeys(TENSORS, pa.large_binary()) | dict.fromkeys(COUNTS, pa.int32())
    schema = pa.schema([(name, types.get(name, pa.string())) for name in COLUMNS], metadata)
    with (
        replacing(Path(path)) as file,
        pq.ParquetWriter(
            file,
            schema,
            compression="zstd",
            use_dictionary=[name for name in COLUMNS if name not in TENSORS],
            write_statistics=False,
            write_page_checksum=True,
            write_batch_size=4,
        ) as writer,
    ):
        for group in _groups(trajectories):
            writer.write_table(pa.Table.from_pylist(group, schema))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """What is written takes the name only once it is complete."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _groups(trajectories: Iterable[Trajectory]) -> Iterator[list[dict[str, Any]]]:
    group: list[dict[str, Any]] = []
    size = 0
    for trajectory in trajectories:
        _check_dtypes(trajectory)
        group.append(row := to_row(trajectory))
        size += sum(len(row.get(name, b"")) for name in TENSORS)
        if size >= GROUP_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _check_dtypes(trajectory: Trajectory) -> None:
    for name in TENSORS:
        if (tensor := getattr(trajectory, name)) is not None and tensor.dtype.kind not in "biuf":
            raise DatasetError(
                f"episode {trajectory.episode_id}, column {name}: it holds {tensor.dtype}. "
                "Give floats, integers or booleans."
            )
