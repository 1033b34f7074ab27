"""Decodes and checks a tensor's three cells: bytes, shape and dtype."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.states._trajectory import SHAPES

FLAGS = ("terminals", "mutable_mask", "gameplay_mask")

_MOST_SIDES = 8
_NO_SHAPE = (None, "", "null", "[]", "[0]")
_PLAIN_DTYPE = re.compile(r"[<>=|]?[\w?]{1,20}")


class CellError(Exception):
    """What is wrong in one column of a row, and the fix."""

    def __init__(self, column: str, problem: str) -> None:
        super().__init__(f"column {column}: {problem}")


def shown(cell: object) -> str:
    text = repr(cell)
    return text if len(text) <= 60 else f"{text[:60]}…"


def decode(name: str, row: Mapping[str, Any]) -> NDArray[Any] | None:
    """The tensor as it was saved, read-only, or None if it is absent or null."""
    raw = row.get(name)
    # Some writers have no null, and leave the bytes and the shape empty.
    if raw is None or (raw == b"" and row.get(f"{name}_shape") in _NO_SHAPE):
        return None
    if not isinstance(raw, bytes):
        raise CellError(
            name, f"it holds a {type(raw).__name__}, not bytes. Save array.tobytes() in it."
        )
    shape = _shape(f"{name}_shape", row.get(f"{name}_shape"))
    dtype = _dtype(f"{name}_dtype", row.get(f"{name}_dtype"))
    needed = math.prod(shape) * dtype.itemsize
    if len(raw) != needed:
        raise CellError(
            name,
            f"it holds {len(raw):,} bytes, but the shape {shape} of {dtype.name} needs {needed:,}. "
            f"Save the bytes, {name}_shape and {name}_dtype from the same array.",
        )
    return np.frombuffer(raw, dtype).reshape(shape)


def shape_of(name: str, sides: Mapping[str, int]) -> tuple[int, ...]:
    """The shape that the format gives a tensor, in an episode of these frames and entities."""
    return tuple(sides[side] if isinstance(side, str) else side for side in SHAPES[name])


def checked(name: str, tensor: NDArray[Any], sides: Mapping[str, int]) -> NDArray[Any]:
    """A copy in the type that models get. `sides` holds the episode's frames and entities."""
    _check_finite(name, tensor, "Give finite numbers, also for dead and unused entities.")
    if name not in SHAPES:
        return tensor.astype(tensor.dtype.newbyteorder("="))
    expected = shape_of(name, sides)
    if tensor.shape != expected and not (len(expected) == 1 and tensor.shape == (*expected, 1)):
        named = ", ".join(map(str, SHAPES[name]))
        raise CellError(
            name,
            f"its shape is {list(tensor.shape)}, but [{named}] is {list(expected)}. "
            "Correct the tensor or the count.",
        )
    if name in FLAGS:
        return tensor.reshape(expected) > 0.5
    with np.errstate(over="ignore"):
        single = tensor.astype(np.float32)
    if tensor.itemsize > single.itemsize:
        _check_finite(name, single, "The value is too large for float32. Scale it down.")
    return single


def _check_finite(name: str, tensor: NDArray[Any], fix: str) -> None:
    if tensor.dtype.kind == "f" and not (finite := np.isfinite(tensor)).all():
        at = np.unravel_index(np.argmin(finite), tensor.shape)
        value = "NaN" if np.isnan(tensor[at]) else "an infinity"
        raise CellError(name, f"it holds {value} at {[int(each) for each in at]}. {fix}")


def _shape(column: str, cell: object) -> list[int]:
    try:
        shape = json.loads(cell) if isinstance(cell, str | bytes) else cell
    except (ValueError, RecursionError):
        shape = None
    if (
        isinstance(shape, list)
        and len(shape) <= _MOST_SIDES
        and all(type(side) is int and side >= 0 for side in shape)
        and math.prod(side or 1 for side in shape) < 2**48
    ):
        return shape
    found = "it is missing" if cell is None else f"{shown(cell)} is no shape"
    raise CellError(column, f'{found}. Give a JSON list of sizes, such as "[40, 5, 23]".')


def _dtype(column: str, cell: object) -> np.dtype[Any]:
    name = cell.decode(errors="replace") if isinstance(cell, bytes) else cell
    try:
        if isinstance(name, str) and _PLAIN_DTYPE.fullmatch(name):
            dtype = np.dtype(name)
            if dtype.kind in "biuf":
                return dtype
    except (TypeError, ValueError):
        pass
    found = "it is missing" if cell is None else f"{shown(cell)} is no dtype of plain numbers"
    raise CellError(
        column,
        f'{found}. Save a float, integer or bool array, and name its dtype, as in "float32".',
    )
