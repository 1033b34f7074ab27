"""A header and some arrays, as bytes that are the same on every machine.

Compression libraries differ in what they write, and a version is named by its files' digests.
So frames are stored as the 8-byte words that differ from the frame before.
"""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard.protocol import Json

_WORD = 8


def pack(header: Json, arrays: Sequence[NDArray[Any]]) -> bytes:
    """Arrays of uint8 are frames, [..., H, W, C]. Any other becomes float32."""
    layout = [[array.dtype == np.uint8, array.shape] for array in arrays]
    parts = [json.dumps([header, layout], sort_keys=True).encode(), b"\n"]
    for array in arrays:
        parts += _changes(array) if array.dtype == np.uint8 else [array.astype("<f4").tobytes()]
    return b"".join(parts)


def unpack(packed: bytes) -> tuple[Json, Iterator[NDArray[Any]]]:
    """Each array is decoded when it is asked for."""
    start = packed.index(b"\n") + 1
    header, layout = json.loads(packed[:start])

    def take(dtype: str, count: int) -> NDArray[Any]:
        nonlocal start
        taken = np.frombuffer(packed, dtype, count, start)
        start += taken.nbytes
        return taken

    def frames(shape: Sequence[int]) -> NDArray[np.uint8]:
        words = _blank_words(shape)
        changed = np.unpackbits(take("u1", math.ceil(words.size / 8)), count=words.size)
        for index, mask in enumerate(changed.view(bool).reshape(words.shape)):
            words[index] = words[index - 1]
            words[index, mask] = take("u8", int(np.count_nonzero(mask)))
        return np.ascontiguousarray(words.view(np.uint8)[:, : math.prod(shape[-3:])]).reshape(shape)

    def floats(shape: Sequence[int]) -> NDArray[np.float32]:
        return take("<f4", math.prod(shape)).astype(np.float32).reshape(shape)

    return header, (frames(shape) if is_frames else floats(shape) for is_frames, shape in layout)


def _changes(frames: NDArray[np.uint8]) -> list[bytes]:
    words = _blank_words(frames.shape)
    words.view(np.uint8)[:, : math.prod(frames.shape[-3:])] = frames.reshape(len(words), -1)
    changed = np.ones(words.shape, bool)
    changed[1:] = words[1:] != words[:-1]
    return [np.packbits(changed).tobytes(), words[changed].tobytes()]


def _blank_words(shape: Sequence[int]) -> NDArray[np.uint64]:
    return np.zeros((math.prod(shape[:-3]), math.ceil(math.prod(shape[-3:]) / _WORD)), np.uint64)
