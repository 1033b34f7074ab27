"""Reads a parquet file of the published format, a few episodes at a time."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from worldboard.errors import DatasetError
from worldboard.limits import MIB
from worldboard.states._rows import COLUMNS, from_row, text, whole_number
from worldboard.states._tensors import CellError
from worldboard.states._trajectory import ENTITIES, FRAMES, Trajectory

_BATCH_ROWS = 16
_MAGIC = b"PAR1"
_LFS_POINTER = b"version https://git-lfs"
_ALWAYS_THERE = ("game_id", "episode_id", FRAMES, ENTITIES, "states")


@dataclass(frozen=True)
class Census:
    """What a file holds of one game."""

    episodes: int
    most_entities: int


def read(path: str | os.PathLike[str], game: str | None = None) -> Iterator[Trajectory]:
    """Each episode in turn, or each of one game.

    Raises DatasetError, which names the file, the episode and the column.
    """
    for number, row in enumerate(_rows(Path(path), COLUMNS)):
        with _placed(path, number, row):
            if game is not None and text("game_id", row) != game:
                continue
            trajectory = from_row(row)
        yield trajectory


def count(path: str | os.PathLike[str]) -> int:
    """How many episodes the file holds, without reading them. Raises DatasetError."""
    with opened(Path(path)) as file:
        return int(file.metadata.num_rows)


def census(path: str | os.PathLike[str]) -> dict[str, Census]:
    """By game, without reading any tensor. Raises DatasetError."""
    games: dict[str, Census] = {}
    for number, row in enumerate(_rows(Path(path), ("game_id", "episode_id", ENTITIES))):
        with _placed(path, number, row):
            game, entities = text("game_id", row), whole_number(ENTITIES, row)
        before = games.get(game, Census(0, 0))
        games[game] = Census(before.episodes + 1, max(before.most_entities, entities))
    return games


@contextmanager
def _placed(path: str | os.PathLike[str], number: int, row: Mapping[str, Any]) -> Iterator[None]:
    try:
        yield
    except CellError as error:
        name = row["episode_id"]
        episode = f"row {number}" if name in (None, "") else f"episode {str(name)[:200]}"
        raise DatasetError(f"{path}, {episode}, {error}") from None


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A `ParquetFile` that has the format's columns."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        source = path.open("rb")
    except OSError as error:
        raise DatasetError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    with source:
        start = source.read(len(_LFS_POINTER))
        try:
            # With a buffer, a row group is read a page at a time, however large it is.
            with pq.ParquetFile(
                source, buffer_size=MIB, pre_buffer=False, page_checksum_verification=True
            ) as file:
                _check_columns(path, file.schema_arrow.names)
                yield file
        except MemoryError:
            raise
        except (pa.ArrowException, OSError, ValueError) as error:
            raise DatasetError(f"{path} {_diagnosis(start, error)}") from None


def _rows(path: Path, wanted: Sequence[str]) -> Iterator[dict[str, Any]]:
    with opened(path) as file:
        columns = [name for name in file.schema_arrow.names if name in wanted]
        # One reader over all the groups would keep each group's buffers to the end.
        for group in range(file.num_row_groups):
            for batch in file.iter_batches(_BATCH_ROWS, [group], columns, use_threads=False):
                yield from batch.to_pylist()


def _check_columns(path: Path, names: list[str]) -> None:
    if missing := [name for name in _ALWAYS_THERE if name not in names]:
        raise DatasetError(
            f"{path} has no column {', '.join(missing)}. Give a row for each episode, with "
            f"{', '.join(_ALWAYS_THERE)} and the other tensors."
        )
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise DatasetError(f"{path} has the column {twice[0]} twice. Keep one.")


def _diagnosis(start: bytes, error: Exception) -> str:
    if start == _LFS_POINTER:
        return "is a Git LFS pointer, not the data. Run `git lfs pull` in its repository."
    if not start:
        return "is empty. Download or write it again."
    if not start.startswith(_MAGIC):
        return "is no parquet file. Unpack it if it is compressed, or download it again."
    cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
    return f"is cut short or damaged ({cause}). Download or write it again."
