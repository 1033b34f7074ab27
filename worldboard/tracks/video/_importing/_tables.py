"""The parquet files of a LeRobot data set: its list of episodes, and their actions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from worldboard.errors import DatasetError
from worldboard.tracks.video._importing._files import Files
from worldboard.tracks.video._importing._takes import Unusable
from worldboard.tracks.video._rollouts import Floats


class Tables:
    def __init__(self, files: Files) -> None:
        self._files = files
        # Episodes are read in order, and many share a file.
        self._read = lru_cache(maxsize=1)(self._table)

    def columns(self, name: str) -> list[str]:
        with _parquet(name) as parquet:
            return list(parquet.read_schema(self._files.fetch(name)).names)

    def rows(self, name: str, columns: Sequence[str]) -> list[dict[str, Any]]:
        """Those of the columns that it has. Its others can take a megabyte a row."""
        return list(self._table(name, tuple(columns)).to_pylist())

    def episodes_in(self, name: str) -> set[int]:
        return {row.get("episode_index", -1) for row in self.rows(name, ["episode_index"])}

    def actions(self, name: str, episode: int, frames: int, columns: Sequence[str]) -> Floats:
        """[frames, A], with the columns side by side. Raises Unusable."""
        table = self._read(name, ("episode_index", "frame_index", *columns))
        if absent := [
            each for each in ("episode_index", *columns) if each not in table.schema.names
        ]:
            raise Unusable("a column is missing", f"{name} has no {absent[0]}")
        table = table.filter(table["episode_index"].to_numpy() == episode)
        if len(table) != frames:
            example = f"episode {episode} has {frames} frames, and {len(table)} rows in {name}"
            raise Unusable("there is not one action for each frame", example)
        try:
            blocks = [np.array(table[each].to_pylist(), np.float32) for each in columns]
        except (TypeError, ValueError):
            why = "the actions are not numbers of one shape"
            raise Unusable(why, f"episode {episode}; set `actions` to other columns") from None
        actions = np.concatenate([block.reshape(frames, -1) for block in blocks], axis=1)
        if "frame_index" in table.schema.names:
            return actions[np.argsort(np.ravel(table["frame_index"].to_pylist()), kind="stable")]
        return actions

    def _table(self, name: str, columns: tuple[str, ...]) -> Any:
        present = [each for each in self.columns(name) if each in columns]
        with _parquet(name) as parquet, parquet.ParquetFile(self._files.fetch(name)) as file:
            return file.read(columns=present)


@contextmanager
def _parquet(name: str) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        yield pyarrow.parquet
    except (OSError, pyarrow.ArrowException) as error:
        raise DatasetError(
            f"{name} is no parquet file, or is cut short ({str(error)[-120:]}). Download it again; "
            "in a git clone, run `git lfs pull`."
        ) from None
