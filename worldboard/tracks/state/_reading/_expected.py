"""The windows that an upload must predict, and the checks on each prediction."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.errors import SubmissionError
from worldboard.states._windows import CONTEXT, SCORED_CHANNELS, STEPS, Floats
from worldboard.tracks._uploads._refusals import shown, some
from worldboard.tracks.state._storage import Label

# The names that each column may have. Of several, the first counts.
IDS = ("window_ids", "window_id", "ids", "id", "episode_ids", "episode_id", "window")
STATES = (
    *("predictions", "prediction", "preds", "pred", "predicted_states", "pred_states"),
    *("rollouts", "rollout", "states"),
)
TERMINALS = ("predicted_terminals", "pred_terminals", "terminals", "terminal")


@dataclass(frozen=True)
class Row:
    id: str
    file: str
    states: NDArray[Any]
    terminals: NDArray[Any] | None = None


def refusal(id: str, file: str, problem: object) -> SubmissionError:
    return SubmissionError(f"episode {shown(id)} in {file}, {problem}")


class Expected:
    def __init__(self, labels: Iterable[Label]) -> None:
        labels = list(labels)
        self._windows = {
            id: (label.entities, needed)
            for label in labels
            for id, needed in zip(label.ids, label.needed, strict=True)
        }
        self._named = {label.name.lower(): label.ids for label in labels}
        self._named |= {id.lower(): (id,) for id in self._windows}
        self._found: dict[str, str] = {}
        self._passed_over = ""

    def ids_named(self, name: str) -> tuple[str, ...]:
        """Those of the handout's file with this name, or this one window."""
        return self._named.get(name.lower(), ())

    def pass_over(self, why: str) -> None:
        """A file that holds no prediction is no fault, but may be why a window is missing."""
        self._passed_over = self._passed_over or why

    def take(self, row: Row) -> Floats:
        """[20, entities * 3 + 1], with the terminals last. Raises SubmissionError."""
        if row.id not in self._windows:
            raise refusal(
                row.id,
                row.file,
                f"column ids: this benchmark has no such window. Its ids are like "
                f"{next(iter(self._windows))}. Predict from its own download: the `dev` download "
                "is for `worldboard run`, and the inputs are for the site.",
            )
        if row.id in self._found:
            raise refusal(
                row.id,
                row.file,
                f"column ids: {self._found[row.id]} has predicted this window already. Give one "
                "prediction for each id.",
            )
        self._found[row.id] = row.file
        entities, needed = self._windows[row.id]
        taken = np.zeros((STEPS, entities * SCORED_CHANNELS + 1), np.float32)
        states = _states(row, entities, needed).reshape(STEPS, -1)
        taken[:, : states.shape[1]] = states
        taken[:, -1] = _terminals(row)
        return taken

    def check_whole(self) -> None:
        missing = [id for id in self._windows if id not in self._found]
        if not self._found:
            raise SubmissionError(
                self._passed_over
                or "The upload holds no prediction. Save `ids` and `states` [windows, 20, N, "
                ">=3] in npz or parquet files, as the download's README does."
            )
        if missing:
            raise SubmissionError(
                f"episode {missing[0]}, column states: this window is missing. In all, "
                f"{len(missing):,} of {len(self._windows):,} have no prediction: {some(missing)}. "
                f"Predict every id in the download's windows.json. {self._passed_over}".strip()
            )


def _states(row: Row, entities: int, needed: int) -> Floats:
    shape = row.states.shape
    if len(shape) == 4 and shape[0] == 1:
        shape = shape[1:]
    if len(shape) != 3 or shape[0] != STEPS or shape[1] < needed or shape[2] < SCORED_CHANNELS:
        hints = {
            CONTEXT: " These look like the context's frames.",
            CONTEXT + STEPS: " Leave out the context's frames.",
        }
        hint = hints.get(shape[0], "") if len(shape) == 3 else ""
        raise refusal(
            row.id,
            row.file,
            f"column states: its shape is {list(shape)}. Give [{STEPS}, {entities}, >=3]: steps, "
            f"entities, and x, y and alive.{hint}",
        )
    # Slots past the game's own are the padding of a file for several games.
    return _finite(row, "states", row.states.reshape(shape)[:, :entities])[..., :SCORED_CHANNELS]


def _terminals(row: Row) -> Floats:
    if row.terminals is None:
        return np.zeros(STEPS, np.float32)
    if row.terminals.squeeze().shape != (STEPS,):
        raise refusal(
            row.id,
            row.file,
            f"column terminals: its shape is {list(row.terminals.shape)}. Give [{STEPS}], the "
            "chance that the game ends at each step, or leave it out.",
        )
    return _finite(row, "terminals", row.terminals.squeeze())


def _finite(row: Row, column: str, tensor: NDArray[Any]) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        single = tensor.astype(np.float32)
    if not (finite := np.isfinite(single)).all():
        at = np.unravel_index(np.argmin(finite), finite.shape)
        value = "NaN" if np.isnan(single[at]) else "an infinity, or too large a number,"
        raise refusal(
            row.id,
            row.file,
            f"column {column}: it holds {value} at {[int(each) for each in at]}. Give finite "
            "numbers, also for dead and unused entities.",
        )
    return single
