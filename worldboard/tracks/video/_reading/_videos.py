"""Decodes video, to the same pixels on every machine."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from worldboard.errors import SubmissionError
from worldboard.tracks._uploads._archives import Member
from worldboard.tracks._uploads._refusals import check_bytes, damaged
from worldboard.tracks.video._reading._axes import Wanted
from worldboard.tracks.video._reading._levels import Pixels

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

# FFmpeg also reads playlists, which name other files and hosts.
_CONTAINER_OPTIONS = {"format_whitelist": "mov,matroska,avi", "protocol_whitelist": "file"}
_MOST_PIXELS = 4096 * 4096
_DECODER_OPTIONS = {"max_pixels": str(_MOST_PIXELS)}
# swscale's AREA, FULL_CHR_H_INT, ACCURATE_RND and BITEXACT. Its fast paths differ by processor.
_EXACT_SCALING = 0x20 | 0x2000 | 0x40000 | 0x80000
_RESIZED = "If imageio resized it, write it with macro_block_size=1."


@contextmanager
def open_video(
    source: IO[bytes] | Path, name: str
) -> Iterator[tuple["InputContainer", "VideoStream"]]:
    """Raises SubmissionError, also for damage that is met while decoding."""
    import av

    try:
        with av.open(
            str(source.absolute()) if isinstance(source, Path) else source,
            "r",
            options=dict(_DECODER_OPTIONS),
            container_options=dict(_CONTAINER_OPTIONS),
            metadata_errors="ignore",
        ) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.codec_context is None:
                raise SubmissionError(f"{name} has no video that can be decoded. Use H.264 or AV1.")
            if not 0 < stream.width * stream.height <= _MOST_PIXELS:
                raise SubmissionError(
                    f"{name} declares frames of no size, or of more than {_MOST_PIXELS:,} pixels. "
                    "Write it again, with smaller frames."
                )
            stream.codec_context.options = dict(_DECODER_OPTIONS)
            yield container, stream
    except (av.FFmpegError, OSError, ValueError) as error:
        raise damaged(name, getattr(error, "strerror", None) or error) from None


def as_rgb(frame: "VideoFrame", size: tuple[int, int] | None = None) -> Pixels:
    """[H, W, 3], turned as a player would show it. `size` is its height and width after that."""
    turns = quarter_turns(frame)
    height, width = (frame.height, frame.width) if size is None else size[:: -1 if turns % 2 else 1]
    rgb = frame.reformat(width, height, "rgb24", interpolation=_EXACT_SCALING)
    return np.rot90(np.asarray(rgb.to_ndarray(), np.uint8), turns)


def quarter_turns(frame: "VideoFrame") -> int:
    """A phone stores its frames as the sensor saw them, with a note of how it was held."""
    return round(frame.rotation / 90) % 4


def read_video(member: Member, wanted: Wanted) -> Pixels:
    name = member.name
    frames: list[Pixels] = []
    with open_video(io.BytesIO(member.content()), name) as (container, stream):
        if wanted.size != (stream.width, stream.height):  # It may yet be turned.
            wanted.check_size(stream.height, stream.width, name, _hint(stream, wanted))
        if wanted.frames is None:
            declared = f"{name}, {stream.frames:,} frames of {stream.width} by {stream.height},"
            check_bytes(stream.frames * stream.height * stream.width * 3, declared)
        stream.codec_context.thread_count = 1  # The sandbox counts threads.
        for frame in container.decode(stream):
            if len(frames) == wanted.frames:
                wanted.check_frames(max(stream.frames, len(frames) + 1), name)
            frames.append(as_rgb(frame, None))
            height, width, _ = frames[-1].shape
            wanted.check_size(height, width, name)
            if frames[-1].shape != frames[0].shape:
                raise SubmissionError(f"{name} changes its size midway. Write it at one size.")
            check_bytes(len(frames) * frames[0].size, name)
    wanted.check_frames(len(frames), name)
    pixels = np.stack(frames)[None]
    # Compression leaves a little colour in grey.
    return np.ascontiguousarray(pixels[..., 1:2]) if wanted.channels == 1 else pixels


def _hint(stream: "VideoStream", wanted: Wanted) -> str:
    rounded = tuple(-(-length // 16) * 16 for length in wanted.size or ())
    return _RESIZED if rounded == (stream.height, stream.width) else ""
