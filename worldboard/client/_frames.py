"""Boards, tasks and submissions as pandas data frames."""

import io
from types import ModuleType
from typing import TYPE_CHECKING

from worldboard.client._exports import ExportCalls, warn_if_stale
from worldboard.client._results import ResultCalls
from worldboard.errors import WorldboardError
from worldboard.schemas import BoardHead, Submission, View

if TYPE_CHECKING:
    from pandas import DataFrame

_THE_BOARD = View()
_MOMENT = "datetime64[us, UTC]"
_TASK_TYPES = {
    **dict.fromkeys(("entry", "name", "team", "submission", "task", "family"), "string"),
    "score": "float64",
}
_SUBMISSION_TYPES = {
    **dict.fromkeys(("submission", "name", "team", "benchmark"), "string"),
    **{"version": "int64", "status": "string"},
    **dict.fromkeys(("score", "ci_low", "ci_high", "sealed_score"), "float64"),
    **dict.fromkeys(("baseline", "private", "withdrawn"), "bool"),
    **{"submitted_at": _MOMENT, "ended_at": _MOMENT, "error": "string"},
}


class _NoPandas(WorldboardError, ImportError):
    pass


class FrameCalls(ExportCalls, ResultCalls):
    """These need `pip install 'worldboard[frames]'`. An empty frame has its columns too."""

    def leaderboard_frame(
        self,
        slug: str,
        version: int | None = None,
        view: View = _THE_BOARD,
        *,
        top: int | None = None,
    ) -> "DataFrame":
        """A row for each entry, best first, with the columns of the parquet export."""
        pandas = _pandas()
        import pyarrow as pa
        import pyarrow.parquet as pq

        content = self.export(slug, "parquet", version=version, view=view, top=top)
        table = pq.ParquetFile(io.BytesIO(content)).read()
        warn_if_stale(BoardHead.model_validate_json(table.schema.metadata[b"board"]))
        # Or the row of people, which has no rank, would make floats of all ranks.
        nullable = {pa.int64(): pandas.Int64Dtype(), pa.bool_(): pandas.BooleanDtype()}
        return table.to_pandas(types_mapper=nullable.get)

    def task_frame(
        self,
        slug: str,
        version: int | None = None,
        view: View = _THE_BOARD,
        *,
        top: int | None = None,
    ) -> "DataFrame":
        """A row for each entry and task, with the mean of its runs. `entry` is a unique name."""
        pandas, found = _pandas(), self.scores(slug, version, view, top=top)
        warn_if_stale(found)
        rows = [
            (label, entry.name, entry.team, entry.submission, column.task, column.family, score)
            for label, entry in zip(found.labels, found.entries, strict=True)
            for column, score in zip(found.columns, entry.task_scores, strict=True)
        ]
        return pandas.DataFrame(rows, columns=list(_TASK_TYPES)).astype(_TASK_TYPES)

    def submission_frame(self, benchmark: str | None = None) -> "DataFrame":
        """A row for each submission that you may see, newest first."""
        pandas = _pandas()
        rows = list(map(_submission_row, self.submissions(benchmark)))
        costs = sorted({column for row in rows for column in row if column.startswith("cost_")})
        types = _SUBMISSION_TYPES | dict.fromkeys(costs, "float64")
        return pandas.DataFrame(rows, columns=list(types)).astype(types)


def _submission_row(submission: Submission) -> dict[str, object]:
    result, sealed = submission.result, submission.sealed_result
    low, high = result.ci if result and result.ci else (None, None)
    return {
        **submission.model_dump(include=set(_SUBMISSION_TYPES)),
        **{"submission": submission.id, "ci_low": low, "ci_high": high},
        **{"score": result and result.score, "sealed_score": sealed and sealed.score},
        **{f"cost_{key}": value for key, value in submission.cost.items()},
    }


def _pandas() -> ModuleType:
    try:
        import pandas
    except ImportError as error:
        raise _NoPandas("Data frames need pandas. Run: pip install 'worldboard[frames]'") from error
    module: ModuleType = pandas
    return module
