"""What the tracks that take a model's outputs share: arrays in calls, and in downloads."""

import base64
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.protocol import AgentLost, Json

LARGEST_CALL_BYTES = 700_000
"""Of arrays. In base64 they stay within the 1 MiB of a call."""

LARGEST_FLOAT = float(np.finfo(np.float32).max)


class BadCall(Exception):
    """Its text goes back to the model, and nothing has changed."""


class StandIn:
    """The judge asks in the order of `calls`, so it has no need to listen."""

    def __init__(self, calls: Iterator[Json], noun: str) -> None:
        self._calls, self._noun = calls, noun

    def send(self, message: Json) -> None:
        pass

    def receive(self) -> Json:
        if (call := next(self._calls, None)) is None:
            raise AgentLost(
                f"The upload has too few {self._noun} for this episode. Upload it again."
            )
        return call


def as_base64(array: NDArray[Any]) -> str:
    return base64.b64encode(array.tobytes()).decode()


def as_npy(array: NDArray[Any]) -> bytes:
    np.save(file := io.BytesIO(), array)
    return file.getvalue()
