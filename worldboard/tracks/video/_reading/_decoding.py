"""Makes frames, latents and actions of clips, whichever way those are stored."""

import math
from collections.abc import Sequence

import numpy as np

from worldboard.errors import SubmissionError
from worldboard.tracks._uploads._arrays import StoredArray
from worldboard.tracks._uploads._kinds import Kind
from worldboard.tracks._uploads._refusals import check_bytes
from worldboard.tracks.video._reading._axes import Wanted, arranged, check_samples, layout_of
from worldboard.tracks.video._reading._clips import Clip
from worldboard.tracks.video._reading._images import read_images
from worldboard.tracks.video._reading._levels import Levels, Pixels, with_channels
from worldboard.tracks.video._reading._videos import read_video
from worldboard.tracks.video._rollouts import Floats

Stored = Clip | StoredArray

MOST_NUMBERS = 65_536
"""In one step's latents or action."""


def read_samples(samples: Sequence[Stored], wanted: Wanted, levels: Levels) -> tuple[Pixels, bool]:
    """All the samples as one array, and whether any was lossy."""
    read, is_lossy = [], False
    for sample in samples:
        pixels, lossy = read_frames(sample, wanted, levels)
        read.append(pixels)
        is_lossy |= lossy
        check_samples(sum(map(len, read)))
        check_bytes(pixels.nbytes * len(samples), f"{len(samples)} samples")
    return np.concatenate(read) if read[1:] else read[0], is_lossy


def read_frames(stored: Stored, wanted: Wanted, levels: Levels) -> tuple[Pixels, bool]:
    if isinstance(stored, Clip) and stored.kind is Kind.VIDEO:
        return read_video(stored.members[0], wanted), True
    if isinstance(stored, Clip) and stored.kind is Kind.IMAGE:
        return read_images(stored, wanted)
    array = as_array(stored)
    layout = layout_of(array.shape, wanted, array.name)
    pixels = levels.pixels(arranged(array.numbers(), layout), array.name)
    return with_channels(pixels, wanted.channels, array.name), False


def read_vectors(stored: Stored, steps: int) -> Floats:
    """[steps, D]. Further axes are flattened, and of several samples the first is taken."""
    array = as_array(stored)
    has_samples = len(array.shape) > 2 and array.shape[0] not in (0, steps)
    shape = array.shape[1:] if has_samples else array.shape
    if shape[:1] != (steps,) or math.prod(shape[1:]) > MOST_NUMBERS:
        raise SubmissionError(
            f"{array.name} has shape {list(array.shape)}, but must be [{steps}, D]: a row for "
            f"each predicted frame, of at most {MOST_NUMBERS:,} numbers."
        )
    numbers = array.load() if array.dtype.kind == "b" else array.numbers()
    with np.errstate(over="ignore", invalid="ignore"):
        vectors = (numbers[0] if has_samples else numbers).astype(np.float32)
    vectors = vectors.reshape(steps, math.prod(shape[1:]))
    if not (is_finite := np.isfinite(vectors).all(axis=1)).all():
        raise SubmissionError(
            f"{array.name} has a NaN or an infinity at step {np.argmin(is_finite) + 1}. Give "
            "finite numbers, or leave it out."
        )
    return vectors


def as_array(stored: Stored) -> StoredArray:
    if isinstance(stored, StoredArray):
        return stored
    if stored.kind is not Kind.ARRAY:
        raise SubmissionError(f"{stored.name} must be an array. Save it as npy.")
    return StoredArray.of(stored.members[0])
