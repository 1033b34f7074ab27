"""Windows as bytes that are the same on every machine, and what a batch's file name tells."""

import hashlib
import re
from dataclasses import dataclass, fields
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.states._windows import INPUTS, Truth, Windows
from worldboard.tracks import Episode
from worldboard.tracks._packing import pack, unpack

_TRUTH = tuple(each.name for each in fields(Truth))


def dump(windows: Windows) -> bytes:
    arrays = [*windows.inputs().values(), *(getattr(windows.truth, name) for name in _TRUTH)]
    header = {
        "ids": windows.ids,
        "scenarios": windows.scenarios,
        "sources": windows.sources,
        "tensors": [[array.dtype.str, array.shape] for array in arrays],
    }
    return pack(header, [_as_frames(array) for array in arrays])


def load(data: bytes) -> Windows:
    header, frames = unpack(data)
    arrays = [
        each.reshape(-1).view(dtype).reshape(shape)
        for each, (dtype, shape) in zip(frames, header["tensors"], strict=True)
    ]
    inputs, truth = dict(zip(INPUTS, arrays, strict=False)), Truth(*arrays[len(INPUTS) :])
    sources = tuple((episode, frame) for episode, frame in header["sources"])
    return Windows(tuple(header["ids"]), tuple(header["scenarios"]), sources, truth=truth, **inputs)


def _as_frames(array: NDArray[Any]) -> NDArray[np.uint8]:
    """Only what differs from the frame, or the window, before is stored."""
    count = len(array) * (array.shape[1] if array.ndim == 4 else 1)
    return np.ascontiguousarray(array).reshape(count, 1, 1, -1).view(np.uint8)


def digest_of_inputs(windows: Windows) -> str:
    digest = hashlib.sha256()
    for array in windows.inputs().values():
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()


def slots_needed(windows: Windows) -> list[int]:
    """For each window, up to its last mutable entity. A prediction may leave out the rest."""
    numbered = windows.mutable_mask * np.arange(1, windows.entities + 1)
    return [int(each) for each in numbered.max(axis=1)]


@dataclass(frozen=True)
class Label:
    """What is known of a batch without its file, which neither the splitter nor ranking is given.

    It is spelt as the file's name.
    """

    name: str = ""
    """The game and a digest of the inputs, so that no other version's windows have these ids."""
    entities: int = 0
    scored: int = 0
    """Mutable entities, over all windows."""
    needed: tuple[int, ...] = ()
    """Each window's `slots_needed`."""

    @classmethod
    def of(cls, episode: Episode) -> "Label":
        if not episode.files:
            return cls()
        name, entities, scored, spans = episode.files[0].split("/")[-4:]
        counted = (map(int, span.split("x")) for span in spans.split(","))
        needed = tuple(slots for count, slots in counted for _ in range(count))
        return cls(name, int(entities), int(scored), needed)

    @classmethod
    def for_windows(cls, game: str, windows: Windows, place: int) -> "Label":
        name = f"{folder_name(game)}-{place}-{digest_of_inputs(windows)[:8]}"
        scored = int(windows.truth.scored.sum())
        return cls(name, windows.entities, scored, tuple(slots_needed(windows)))

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(f"{self.name}-{index:03}" for index in range(len(self.needed)))

    @property
    def file(self) -> str:
        spans = ",".join(f"{len(list(alike))}x{slots}" for slots, alike in groupby(self.needed))
        return f"{self.name}/{self.entities}/{self.scored}/{spans}"


def folder_name(game: str) -> str:
    """An imported game may have any name."""
    return re.sub(r"[^A-Za-z0-9_]+", "_", game)[:40].strip("_") or "game"
