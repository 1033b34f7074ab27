"""Works out which axis of an array is which, from its shape alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worldboard._plurals import counted
from worldboard.errors import SubmissionError
from worldboard.tracks.video._rollouts import Shape

_MOST_SAMPLES = 32

USUAL = "STHWC"
"""Samples, time, height, width, channels."""

_ONE_SAMPLE = ("THWC", "TCHW", "CTHW", "THW")
_LAYOUTS = (*_ONE_SAMPLE, *(f"S{layout}" for layout in _ONE_SAMPLE))
_CHANNELS = (1, 3, 4)
_NAMES = {"S": "samples", "T": "frames", "H": "height", "W": "width", "C": "channels"}


@dataclass(frozen=True)
class Wanted:
    """What a clip must be. None stands for anything."""

    frames: int | None = None
    size: tuple[int, int] | None = None
    """Height and width."""
    channels: int | None = None
    by: str = ""
    """Who says so, as in "the benchmark needs"."""

    @classmethod
    def of(cls, shape: Shape, by: str) -> "Wanted":
        return cls(shape.horizon, (shape.height, shape.width), shape.channels, by)

    def check_frames(self, count: int, name: str, hint: str = "") -> None:
        if self.frames is None and not count:
            raise SubmissionError(f"{name} has no frames. Write it again.")
        if self.frames not in (None, count):
            extra = ", and leave out the context" if count > (self.frames or 0) else ""
            raise SubmissionError(
                f"{name} has {counted(count, 'frame')}, but {self.by} {self.frames}. "
                + (hint or f"Give one frame for each action{extra}.")
            )

    def check_size(self, height: int, width: int, name: str, hint: str = "") -> None:
        if self.size is None and not height * width:
            raise SubmissionError(f"{name} has frames with no pixels. Write it again.")
        if self.size is not None and self.size != (height, width):
            if self.size == (width, height):
                hint = "Its height and width are swapped."
            raise SubmissionError(
                f"{name} is {width:,} wide and {height:,} high, but {self.by} {self.size[1]} "
                f"by {self.size[0]}. {hint or 'Give frames of that size.'}"
            )


def layout_of(shape: tuple[int, ...], wanted: Wanted, name: str) -> str:
    """Letters of USUAL, one for each axis. Raises if no layout fits, or if two do."""
    layouts = _LAYOUTS if wanted.size else _ONE_SAMPLE
    if wanted.size and wanted.frames is None:
        layouts = (*_ONE_SAMPLE, "HWC", "CHW", "HW")
    readings = {
        layout: dict(zip(layout, shape, strict=True))
        for layout in layouts
        if len(layout) == len(shape)
    }
    readings = {key: axes for key, axes in readings.items() if axes.get("C", 1) in _CHANNELS}
    fitting = [layout for layout, axes in readings.items() if not _misfit(axes, wanted)]
    if not fitting:
        if readings:
            _check(min(readings.values(), key=lambda axes: _misfit(axes, wanted)), wanted, name)
        expected = [wanted.frames or "frames", *(wanted.size or ("height", "width"))]
        raise SubmissionError(
            f"{name} has shape {list(shape)}, but {wanted.by or 'frames are'} "
            f"[{', '.join(map(str, expected))}, {wanted.channels or 'channels'}]: frames, height, "
            "width, channels. A prediction may have an axis of samples before those."
        )
    fitting = [key for key in fitting if readings[key].get("C", 1) == wanted.channels] or fitting
    # Layouts that differ only in axes of length 1 give the same frames.
    distinct = {"".join(axis for axis in key if readings[key][axis] != 1) for key in fitting}
    if len(distinct) > 1 and not fitting[0].endswith("HWC"):
        first, second = (", ".join(_NAMES[axis] for axis in key) for key in fitting[:2])
        raise SubmissionError(
            f"{name} has shape {list(shape)}, which could be [{first}] or [{second}]. Save it "
            "with the channels last."
        )
    _check(readings[fitting[0]], wanted, name)
    return fitting[0]


def arranged(array: NDArray[Any], layout: str) -> NDArray[Any]:
    """A view with the USUAL axes."""
    missing = "".join(axis for axis in USUAL if axis not in layout)
    whole = np.expand_dims(array, tuple(range(len(missing))))
    return whole.transpose([(missing + layout).index(axis) for axis in USUAL])


def _misfit(axes: dict[str, int], wanted: Wanted) -> int:
    wrong_size = wanted.size not in (None, (axes["H"], axes["W"]))
    wrong_length = wanted.frames not in (None, axes.get("T", 1))
    # Frames three pixels wide are more likely channels, of a layout that fits no better.
    return 2 * wrong_size + wrong_length + 2 * (wrong_size and axes["W"] in _CHANNELS)


def _check(axes: dict[str, int], wanted: Wanted, name: str) -> None:
    name = f"{name}, of shape {list(axes.values())},"
    wanted.check_size(axes["H"], axes["W"], name)
    wanted.check_frames(axes.get("T", 1), name)
    check_samples(axes.get("S", 1))


def check_samples(count: int) -> None:
    if not 1 <= count <= _MOST_SAMPLES:
        raise SubmissionError(f"{count:,} samples, but 1 to {_MOST_SAMPLES} are read. Give fewer.")
