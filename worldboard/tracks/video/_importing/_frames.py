"""Takes frames from videos: by their time, or by count if a video is one whole episode."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from worldboard.errors import SubmissionError
from worldboard.tracks.video._importing._takes import Take, Unusable
from worldboard.tracks.video._reading._videos import as_rgb, open_video, quarter_turns
from worldboard.tracks.video._rollouts import Frames

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

_WORTH_A_SEEK = 250
"""Frames. H.264 has a key frame at least this often, unless it is told otherwise."""
_REORDERED = 16
"""Frames. A seek goes by decoding time, so it can land this late."""
_INCOMPLETE = "the video lacks frames"
_UNREADABLE = "the video cannot be decoded"


@dataclass(frozen=True)
class Probe:
    frames: int
    fps: float
    height: int
    width: int


def probe(path: Path, name: str) -> Probe:
    """Raises Unusable."""
    with _opened(path, name) as (container, stream):
        first = next(container.decode(stream), None)
        rate = stream.average_rate or stream.guessed_rate
        if first is None or not rate:
            raise Unusable(_UNREADABLE, f"{name} has no frames")
        height, width = (first.height, first.width)[:: -1 if quarter_turns(first) % 2 else 1]
    # Matroska states no count, and that of a trimmed mp4 includes frames that are never shown.
    return Probe(len(_stamps(path, name)), float(rate), height, width)


def _stamps(path: Path, name: str) -> list[int]:
    """Of the frames that are shown, in order."""
    with _opened(path, name) as (container, stream):
        shown = (each for each in container.demux(stream) if each.size and not each.is_discard)
        return sorted((each.dts or 0) if each.pts is None else each.pts for each in shown)


def read_windows(
    path: Path, take: Take, windows: Sequence[range], size: tuple[int, int]
) -> Iterator[Frames]:
    """The frames of each window, which lie in order. No frame is given twice. Raises Unusable."""
    with _opened(path, take.video) as (container, stream):
        reel = (
            _CountedReel(container, stream, take, _stamps(path, take.video))
            if take.is_whole_video
            else _TimedReel(container, stream, take)
        )
        for window in windows:
            yield np.stack([_fitted(reel.frame(index), size) for index in window])


class _CountedReel:
    """Phones vary their frame rate, and AVI's timestamps are in the order of decoding."""

    def __init__(
        self, container: "InputContainer", stream: "VideoStream", take: Take, stamps: list[int]
    ) -> None:
        self._container, self._stream, self._take, self._stamps = container, stream, take, stamps
        self._frames = enumerate(container.decode(stream))
        self._reached = 0

    def frame(self, index: int) -> "VideoFrame":
        if index - self._reached > _WORTH_A_SEEK:
            self._seek(index)
        self._reached = index
        found = next((frame for place, frame in self._frames if place == index), None)
        if found is None:
            raise Unusable(_INCOMPLETE, f"{self._take.video} has no frame {index}")
        return found

    def _seek(self, index: int) -> None:
        self._container.seek(self._stamps[index - _REORDERED], stream=self._stream)
        frames = self._container.decode(self._stream)
        first = list(islice(frames, 1))
        place = bisect_left(self._stamps, first[0].pts or 0) if first else 0
        self._frames = enumerate(chain(first, frames), place)


class _TimedReel:
    """Goes only forwards, so that uneven timestamps cannot put one frame in two windows."""

    def __init__(self, container: "InputContainer", stream: "VideoStream", take: Take) -> None:
        self._container, self._stream, self._take = container, stream, take
        self._tick = float(stream.time_base or take.period)
        self._origin = stream.start_time or 0
        self._frames = container.decode(stream)
        self._reached = -take.period
        self._slack = min(take.period, 1 / float(stream.average_rate or 1)) / 2

    def frame(self, index: int) -> "VideoFrame":
        take = self._take
        wanted = take.start + index * take.period
        if wanted - self._reached > _WORTH_A_SEEK * take.period:
            self._seek(wanted)
        for frame in self._frames:
            time = self._time(frame)
            if time > self._reached and time > wanted - self._slack:
                self._reached = time
                if time > wanted + 3 * take.period:
                    break
                return frame
        raise Unusable(_INCOMPLETE, f"{take.video} has none at {wanted:.2f} s")

    def _seek(self, wanted: float) -> None:
        early = max(wanted - _REORDERED * self._take.period, 0)
        self._container.seek(self._origin + int(early / self._tick), stream=self._stream)
        self._frames = self._container.decode(self._stream)

    def _time(self, frame: "VideoFrame") -> float:
        if frame.pts is None:
            raise Unusable(_UNREADABLE, f"{self._take.video} has no timestamps")
        return (frame.pts - self._origin) * self._tick


def _fitted(frame: "VideoFrame", size: tuple[int, int]) -> Frames:
    """Scaled to cover `size`, and cropped about its centre."""
    height, width = size
    own = (frame.height, frame.width)[:: -1 if quarter_turns(frame) % 2 else 1]
    scale = max(height / own[0], width / own[1])
    covering = max(height, round(own[0] * scale)), max(width, round(own[1] * scale))
    top, left = (covering[0] - height) // 2, (covering[1] - width) // 2
    return as_rgb(frame, covering)[top : top + height, left : left + width]


@contextmanager
def _opened(path: Path, name: str) -> Iterator[tuple["InputContainer", "VideoStream"]]:
    try:
        with open_video(path, name) as opened:
            yield opened
    except SubmissionError as error:
        if path.is_file() and path.stat().st_size < 1024 and b"git-lfs" in path.read_bytes():
            raise Unusable("the video is only a Git LFS pointer", "run `git lfs pull`") from None
        raise Unusable(_UNREADABLE, str(error)) from None
