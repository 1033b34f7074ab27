"""Turns a row of the published format into a trajectory, and back."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from worldboard.states._tensors import CellError, checked, decode, shape_of, shown
from worldboard.states._trajectory import ENTITIES, FRAMES, SHAPES, TENSORS, Trajectory, scenario_of

TEXTS = ("game_id", "episode_id", "scenario")
COUNTS = (FRAMES, ENTITIES, "key_frame")
COLUMNS = (
    *TEXTS,
    *COUNTS,
    *(f"{name}{part}" for name in TENSORS for part in ("", "_shape", "_dtype")),
)
NEEDED = ("states", "actions", "mutable_mask")
"""No score means anything without these. Models see zeros in place of the others."""


def from_row(row: Mapping[str, Any]) -> Trajectory:
    """Raises CellError."""
    episode_id = text("episode_id", row)
    sides = {side: whole_number(side, row) for side in (FRAMES, ENTITIES)}
    saved = {name: tensor for name in TENSORS if (tensor := decode(name, row)) is not None}
    for name in NEEDED:
        # A tensor of no cells is saved just like a null one.
        if name not in saved and 0 not in shape_of(name, sides):
            raise CellError(
                name, f"it is missing or null. Every episode needs {', '.join(NEEDED)}."
            )
    tensors = {name: checked(name, tensor, sides) for name, tensor in saved.items()}
    for name in SHAPES:
        if name not in tensors:
            tensors[name] = checked(name, np.zeros(shape_of(name, sides)), sides)
    named = row.get("scenario")
    return Trajectory(
        game=text("game_id", row),
        episode_id=episode_id,
        scenario=named if named and isinstance(named, str) else scenario_of(episode_id),
        key_frame=_key_frame(row, sides[FRAMES]),
        **tensors,
    )


def to_row(trajectory: Trajectory) -> dict[str, Any]:
    row: dict[str, Any] = {
        "game_id": trajectory.game,
        "episode_id": trajectory.episode_id,
        "scenario": trajectory.scenario,
        FRAMES: trajectory.num_frames,
        ENTITIES: trajectory.num_entities,
        "key_frame": trajectory.key_frame,
    }
    for name in TENSORS:
        if (tensor := getattr(trajectory, name)) is not None:
            # A dtype's name says nothing of byte order.
            row[name] = tensor.astype(tensor.dtype.newbyteorder("<"), copy=False).tobytes()
            row[f"{name}_shape"] = json.dumps(tensor.shape)
            row[f"{name}_dtype"] = tensor.dtype.name
    return row


def text(column: str, row: Mapping[str, Any]) -> str:
    cell = row.get(column)
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if not isinstance(cell, str | int) or cell == "":
        raise CellError(column, f"it holds {shown(cell)}. Give every episode a name here.")
    return str(cell)


def whole_number(column: str, row: Mapping[str, Any]) -> int:
    cell = row.get(column)
    # pandas saves whole numbers as floats in a column that has nulls.
    if isinstance(cell, int | float) and 0 <= cell < 2**31 and cell == int(cell):
        return int(cell)
    raise CellError(column, f"it holds {shown(cell)}. Give a whole number, from 0.")


def _key_frame(row: Mapping[str, Any], frames: int) -> int | None:
    if row.get("key_frame") is None:
        return None
    if (frame := whole_number("key_frame", row)) >= frames:
        raise CellError(
            "key_frame",
            f"frame {frame} is past the episode's {frames}. Count from 0, or give null.",
        )
    return frame
