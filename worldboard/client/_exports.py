"""Boards as files for papers, and as tables of scores for statistics."""

import os
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worldboard.client._connection import route
from worldboard.client._reading import Reader
from worldboard.errors import InputError
from worldboard.schemas import BoardHead, View
from worldboard.schemas.scores import ScoreTables

_THE_BOARD = View()
_SUFFIXES = {
    **{"tex": "tex", "latex": "tex", "md": "md", "markdown": "md"},
    **{"csv": "csv", "parquet": "parquet", "pq": "parquet"},
}


class ExportCalls(Reader):
    def export(
        self,
        slug: str,
        format: str,
        destination: str | os.PathLike[str] | None = None,
        *,
        version: int | None = None,
        view: View = _THE_BOARD,
        top: int | None = None,
    ) -> bytes:
        """A board as `tex`, `md`, `csv` or `parquet`. It is also saved, given a `destination`."""
        path = route("benchmarks", slug, f"leaderboard.{suffix_of(format)}")
        return _saved(self._read(path, version=version, top=top, **view.query), destination)

    def export_snapshot(
        self,
        snapshot_id: str,
        format: str,
        destination: str | os.PathLike[str] | None = None,
        *,
        top: int | None = None,
    ) -> bytes:
        path = route("snapshots", f"{snapshot_id}.{suffix_of(format)}")
        return _saved(self._read(path, top=top), destination)

    def scores(
        self,
        slug: str,
        version: int | None = None,
        view: View = _THE_BOARD,
        *,
        top: int | None = None,
    ) -> ScoreTables:
        """The entries' tables, with their tasks and how they are arranged."""
        path = route("benchmarks", slug, "scores")
        return self._get(ScoreTables, path, version=version, top=top, **view.query)

    def score_tables(
        self,
        slug: str,
        version: int | None = None,
        view: View = _THE_BOARD,
        *,
        top: int | None = None,
    ) -> dict[str, NDArray[np.float64]]:
        """{name: [runs, tasks]}, best first, as rliable and `worldboard.stats` take them.

        A name that two teams share is given as "name (team)". On a hidden split each task's runs
        are shuffled, or one column holds each run's mean: see `ScoreTables.arrangement`.
        """
        found = self.scores(slug, version, view, top=top)
        warn_if_stale(found)
        if found.over == "runs" and found.arrangement == "shuffled":
            warnings.warn(
                f"The tasks of one {found.unit} of {slug} rise and fall together, which these "
                "tables hide, so intervals from them are too narrow. Use the board's own, or the "
                "aggregate 'mean'.",
                stacklevel=2,
            )
        tables = (np.array(entry.scores, dtype=np.float64) for entry in found.entries)
        return dict(zip(found.labels, tables, strict=True))


def warn_if_stale(board: BoardHead) -> None:
    """For what has no field that says so."""
    if board.stale:
        warnings.warn(
            f"This view of {board.benchmark} is being ranked again, so entries may be missing. "
            "Ask again in a moment.",
            stacklevel=3,
        )


def suffix_of(format: str) -> str:
    """Raises InputError."""
    if suffix := _SUFFIXES.get(format.strip().lower().removeprefix(".")):
        return suffix
    raise InputError(f"A board has no format {format!r}. Use tex, md, csv or parquet.")


def _saved(content: bytes, destination: str | os.PathLike[str] | None) -> bytes:
    if destination is not None:
        Path(destination).write_bytes(content)
    return content
