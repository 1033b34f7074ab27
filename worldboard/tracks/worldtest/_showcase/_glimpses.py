"""Two of the gallery's worlds under the same random play, for the home page."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worldboard.tracks import Glimpse
from worldboard.tracks.worldtest._showcase._exhibit import WorldExhibit

_CAPTIONS = {"tide": "Find its rules", "rink": "Plan in it"}
_SHADES = Path(__file__).parent / "static" / "shades.js"
_FIRST, _FRAMES, _SIDE = 48, 72, 192
_SEAM = (0x23, 0x27, 0x2E)


def glimpses_of(exhibits: tuple[WorldExhibit, ...]) -> list[Glimpse]:
    by_name = {each.name: each for each in exhibits}
    return [
        Glimpse(name, caption, partial(_film, by_name[name]), frames_a_second=5)
        for name, caption in _CAPTIONS.items()
    ]


def _film(exhibit: WorldExhibit) -> NDArray[np.uint8]:
    from PIL import ImageColor

    script = _SHADES.read_text("utf-8")
    shades = json.loads(script[script.index("{") : script.rindex("}") + 1])
    world, _, frames = exhibit.random_play()
    colours = np.zeros((len(world.palette), 3), np.uint8)
    for index in np.unique(frames):
        colours[index] = ImageColor.getrgb(shades.get(world.palette[index], world.palette[index]))
    cell = _SIDE // world.size
    film = colours[frames[_FIRST:][:_FRAMES]].repeat(cell, axis=1).repeat(cell, axis=2)
    film[:, ::cell] = film[:, :, ::cell] = _SEAM
    return film
