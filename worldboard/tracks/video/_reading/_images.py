"""Reads a sequence of PNG or JPEG frames."""

import io
import struct
from itertools import pairwise

import numpy as np

from worldboard.errors import SubmissionError
from worldboard.tracks._uploads._archives import Member
from worldboard.tracks._uploads._refusals import check_bytes, damaged
from worldboard.tracks.video._reading._axes import Wanted
from worldboard.tracks.video._reading._clips import Clip
from worldboard.tracks.video._reading._levels import Pixels, with_channels

_PNG_DEPTH_AT = 24


def read_images(clip: Clip, wanted: Wanted) -> tuple[Pixels, bool]:
    """The frames, and whether any was lossy."""
    _check_numbers(clip, wanted)
    frames: dict[Member, Pixels] = {}
    is_lossy, is_deep = False, True
    for member in sorted(clip.members, key=lambda each: each.place):
        content = member.content()
        is_png = content.startswith(b"\x89PNG")
        frame = _decoded(content, is_png, member.name, wanted, len(clip.members))
        frames[member] = with_channels(frame, wanted.channels, member.name)
        if wanted.size is None:
            wanted = Wanted(None, (frame.shape[0], frame.shape[1]), None, f"{member.name} is")
        is_lossy |= not is_png
        is_deep &= is_png and content[_PNG_DEPTH_AT] == 16
    # An optimiser saves a frame that has no colour as grey.
    pixels = np.stack(np.broadcast_arrays(*(frames[member] for member in clip.members)))
    if is_deep and not pixels.any():
        raise SubmissionError(
            f"{clip.name} are 16-bit and black, as when 0..255 is saved where white is 65535. "
            "Save 8-bit images."
        )
    return pixels[None], is_lossy


def _check_numbers(clip: Clip, wanted: Wanted) -> None:
    gap = ""
    for place, (number, following) in enumerate(pairwise(clip.numbers)):
        before, after = clip.members[place].name, clip.members[place + 1].name
        if number == following:
            raise SubmissionError(f"{before} and {after} are both frame {number}. Keep one.")
        if following > number + 1 and len(clip.members) < (wanted.frames or 0):
            gap = gap or f"Add what is missing between {before} and {after}."
    wanted.check_frames(len(clip.members), f"The sequence from {clip.members[0].name}", gap)


def _decoded(content: bytes, is_png: bool, name: str, wanted: Wanted, count: int) -> Pixels:
    from PIL import Image, JpegImagePlugin, PngImagePlugin

    # Unlike Image.open, these read the header and leave the verdict on its size to us.
    reader = PngImagePlugin.PngImageFile if is_png else JpegImagePlugin.JpegImageFile
    try:
        with reader(io.BytesIO(content)) as image:
            wanted.check_size(image.height, image.width, name)
            declared = f"{count} frames like {name}, {image.width:,} by {image.height:,},"
            check_bytes(count * image.height * image.width * 3, declared)
            if image.mode.startswith("I"):
                # Pillow does the same to 16-bit colour.
                return np.atleast_3d(np.asarray(np.asarray(image) >> 8, np.uint8))
            mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
            converted = image.convert(mode + "A" * image.has_transparency_data)
            return np.atleast_3d(np.asarray(converted, np.uint8))
    except (
        *(EOFError, IndexError, OSError, SyntaxError, ValueError),
        *(struct.error, Image.DecompressionBombError),
    ) as error:
        raise damaged(name, error if is_png else "it is neither PNG nor JPEG") from None
