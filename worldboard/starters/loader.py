"""Streams episodes from the published parquet format, and cuts windows from them."""

import json
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from worldboard.starters.world_model import (
    ACTIONS,
    CHANNELS,
    CONTEXT,
    FIELDS,
    FIRST_FIELD,
    GLOBALS,
    REGISTRY,
    Batch,
    UsageError,
)

# T is an episode's number of frames, and N its number of entities.
SHAPES: dict[str, tuple[str | int, ...]] = {
    "states": ("T", "N", CHANNELS),
    "registry": ("N", REGISTRY),
    "actions": ("T", ACTIONS),
    "globals": ("T", GLOBALS),
    "terminals": ("T",),
    "mutable_mask": ("N",),
    "gameplay_mask": ("N", FIELDS),
}
NO_SHAPE = (None, "", "null", "[]", "[0]")


@dataclass(frozen=True)
class Episode:
    values: NDArray[np.float32]  # [T, N, len(channels)]
    channels: tuple[int, ...]  # x, y, alive and its gameplay fields; the rest would fill memory
    registry: NDArray[np.float32]
    actions: NDArray[np.float32]
    globals: NDArray[np.float32]
    terminals: NDArray[np.float32]
    mutable: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + self.registry.nbytes + self.actions.nbytes + self.globals.nbytes

    def frames(self, channels: Sequence[int], start: int, stop: int) -> NDArray[np.float32]:
        values = self.values[start:stop]
        frames = np.zeros((*values.shape[:2], len(channels)), np.float32)
        for place, channel in enumerate(channels):
            if channel in self.channels:
                frames[..., place] = values[..., self.channels.index(channel)]
        return frames

    def excerpt(self, start: int, stop: int) -> "Episode":
        """A copy, so that the rest of the episode can be freed."""
        timed = ("values", "actions", "globals", "terminals")
        return replace(self, **{name: getattr(self, name)[start:stop].copy() for name in timed})


class Pool:
    """A shuffle buffer: the episodes in memory, which turn over as the file goes by."""

    def __init__(
        self, path: Path, length: int, episodes: int, mib: int, rng: np.random.Generator
    ) -> None:
        self._path, self._length, self._rng = path, length, rng
        self._most_episodes, self._most_bytes = episodes, mib << 20
        self._stream = read(path, length, rng)
        self._bytes = 0
        self._holds_all = False
        self.episodes: deque[Episode] = deque()
        for episode in self._stream:
            if self._add(episode):
                break
        else:
            self._holds_all = True

    def turn_over(self, count: int) -> None:
        for _ in range(0 if self._holds_all else count):
            if (episode := next(self._stream, None)) is None:
                self._stream = read(self._path, self._length, self._rng)
                episode = next(self._stream)
            self._add(episode)

    def draw(self, count: int) -> list[Episode]:
        """Windows, each of those in memory as likely as any other."""
        starts = np.array([len(episode) - self._length + 1 for episode in self.episodes])
        chosen = self._rng.choice(len(starts), count, p=starts / starts.sum())
        return [_any_window(self.episodes[index], self._length, self._rng) for index in chosen]

    def _add(self, episode: Episode) -> bool:
        """Whether an older episode had to make room."""
        self.episodes.append(episode)
        self._bytes += episode.nbytes
        held = len(self.episodes)
        while len(self.episodes) > 1 and (
            len(self.episodes) > self._most_episodes or self._bytes > self._most_bytes
        ):
            self._bytes -= self.episodes.popleft().nbytes
        return len(self.episodes) < held


def first_windows(path: Path, length: int, count: int) -> list[Episode]:
    """A window from each of the first episodes: the same for every run, so that runs compare."""
    rng = np.random.default_rng(0)
    episodes = zip(range(count), read(path, length), strict=False)
    return [_any_window(episode, length, rng) for _, episode in episodes]


def stack(windows: Sequence[Episode], channels: Sequence[int]) -> Batch:
    entities = max(len(window.mutable) for window in windows)
    frames = np.zeros((len(windows), len(windows[0]), entities, len(channels)), np.float32)
    registry = np.zeros((len(windows), entities, REGISTRY), np.float32)
    mutable = np.zeros((len(windows), entities), bool)
    for index, window in enumerate(windows):
        own = len(window.mutable)
        frames[index, :, :own] = window.frames(channels, 0, len(window))
        registry[index, :own], mutable[index, :own] = window.registry, window.mutable
    return Batch.of(
        frames=frames,
        actions=np.stack([window.actions[:-1] for window in windows]),
        context_globals=np.stack([window.globals[:CONTEXT] for window in windows]),
        registry=registry,
        mutable=mutable,
        terminals=np.stack([window.terminals[1:] for window in windows]),
    )


def read(path: Path, shortest: int, rng: np.random.Generator | None = None) -> Iterator[Episode]:
    """The episodes that are long enough. With `rng`, row groups come in a random order."""
    found = False
    for number, row in enumerate(_rows(path, rng)):
        episode = _episode(row, f"{path}, episode {row.get('episode_id', number)}")
        if len(episode) >= shortest:
            found = True
            yield episode
    if not found:
        raise UsageError(f"{path} has no episode of {shortest} frames or more. Add longer ones.")


def _any_window(episode: Episode, length: int, rng: np.random.Generator) -> Episode:
    start = int(rng.integers(len(episode) - length + 1))
    return episode.excerpt(start, start + length)


def _rows(path: Path, rng: np.random.Generator | None) -> Iterator[dict[str, Any]]:
    if not path.is_file():
        raise UsageError(
            f"{path} is missing. Name one game's folder, which holds train.parquet and "
            "val.parquet, such as `worldboard generate pong DIR` writes."
        )
    wanted = {"episode_id"} | {name + end for name in SHAPES for end in ("", "_shape", "_dtype")}
    try:
        # Without the first two options, pyarrow reads a whole row group at once.
        with pq.ParquetFile(
            path, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True
        ) as file:
            columns = [name for name in file.schema_arrow.names if name in wanted]
            count = file.num_row_groups
            for group in range(count) if rng is None else rng.permutation(count).tolist():
                for rows in file.iter_batches(8, [group], columns, use_threads=False):
                    yield from rows.to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise UsageError(
            f"{path} cannot be read as parquet ({error}). Fetch or generate it again."
        ) from None


def _episode(row: dict[str, Any], where: str) -> Episode:
    # Some writers have no null, and leave the bytes and the shape empty.
    empty = [n for n in SHAPES if row.get(n) == b"" and row.get(f"{n}_shape") in NO_SHAPE]
    given = [name for name in SHAPES if row.get(name) is not None and name not in empty]
    if "states" not in given:
        raise UsageError(f"{where} has no `states`. Give data in the published format.")
    sizes: dict[str | int, int] = {}
    found = {name: _tensor(row, name, sizes, f"{where}, column {name}") for name in given}

    def or_zeros(name: str) -> NDArray[np.float32]:
        shape = [sizes[size] for size in SHAPES[name] if isinstance(size, str)]
        shape += [size for size in SHAPES[name] if isinstance(size, int)]
        return found.get(name, np.zeros(shape, np.float32))

    states = found["states"]
    if "gameplay_mask" in found:
        in_use = found["gameplay_mask"].any(0)
    else:
        in_use = states[..., FIRST_FIELD : FIRST_FIELD + FIELDS].any((0, 1))
    channels = (0, 1, 2, *(FIRST_FIELD + np.flatnonzero(in_use)).tolist())
    return Episode(
        values=states[..., list(channels)],
        channels=channels,
        registry=or_zeros("registry"),
        actions=or_zeros("actions"),
        globals=or_zeros("globals"),
        terminals=or_zeros("terminals"),
        mutable=found.get("mutable_mask", np.ones(sizes["N"])) > 0,
    )


def _tensor(
    row: dict[str, Any], name: str, sizes: dict[str | int, int], where: str
) -> NDArray[np.float32]:
    """Decodes a tensor, and holds its T and N to those that `sizes` has seen."""
    try:
        shape = [int(size) for size in json.loads(row[f"{name}_shape"])]
        dtype = np.dtype(str(row[f"{name}_dtype"]))
        data = memoryview(row[name])
    except (KeyError, TypeError, ValueError):
        raise UsageError(
            f"{where}: it must be bytes, with a JSON list in {name}_shape and a numpy name in "
            f"{name}_dtype."
        ) from None
    if dtype.kind not in "biuf":
        raise UsageError(f"{where}: its dtype is {dtype}. Store numbers, such as float32.")
    if min(shape, default=0) < 0 or math.prod(shape) * dtype.itemsize != data.nbytes:
        raise UsageError(
            f"{where}: {data.nbytes} bytes do not fit the shape {shape} of {dtype}. "
            "Write the file again."
        )
    for size, actual in zip(SHAPES[name], shape, strict=False):
        if isinstance(size, str):
            sizes.setdefault(size, actual)
    if shape != (expected := [sizes.get(size, size) for size in SHAPES[name]]):
        raise UsageError(f"{where}: its shape is {shape}, but must be {expected}.")
    tensor = np.frombuffer(data, dtype).reshape(shape).astype(np.float32, copy=False)
    if not np.isfinite(tensor).all():
        raise UsageError(f"{where}: it holds a NaN or an infinity. Mend or drop the episode.")
    return tensor
