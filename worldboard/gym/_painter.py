"""Frames as pictures."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from worldboard.errors import InputError

METADATA = {"render_modes": ["rgb_array"], "render_fps": 8}

_CELL_PIXELS = 16
_UNKNOWN = (96, 96, 96)


class Painter:
    def __init__(self, render_mode: str | None, palette: Sequence[str]) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f'render_mode is {render_mode!r}. Give "rgb_array" or None.')
        self._colours = np.array([_rgb(name) for name in palette], np.uint8)

    def paint(self, frame: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return self._colours[frame.repeat(_CELL_PIXELS, axis=0).repeat(_CELL_PIXELS, axis=1)]


def _rgb(name: str) -> tuple[int, ...]:
    is_known = name in ImageColor.colormap or re.fullmatch(r"#[0-9a-f]{6}", name)
    return ImageColor.getrgb(name) if is_known else _UNKNOWN
