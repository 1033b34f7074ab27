"""A public clearing from above, with the body on its shortest route, for the home page."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from worldboard.tracks.embodied._generator import draw_dataset
from worldboard.tracks.embodied._scenario import BODY_RADIUS_MM, Scenario

_SIDE, _SMOOTHING, _FRAMES, _RESTING = 192, 2, 48, 8
_MARGIN_MM = 2500
_GROUND, _GOAL, _TRAIL, _BODY = "#16241d", "#d98e1b", "#37827a", "#b9f0e8"
_SHADES = {"standing_tree": "#4d8a46", "stump": "#8d867a", "fallen_trunk": "#8d867a"}


def film() -> NDArray[np.uint8]:
    from PIL import Image, ImageDraw

    (file,) = draw_dataset(["pocket"], ["north"], [0]).files.values()
    scenario = Scenario.model_validate_json(file)
    steps = np.array([(0, 0), *scenario.witness])
    walked = list(accumulate(np.hypot(*steps.T)))
    moments = np.linspace(0, walked[-1], _FRAMES)
    route = np.column_stack([np.interp(moments, walked, axis) for axis in steps.cumsum(axis=0).T])
    low, high = route.min(axis=0), route.max(axis=0)
    side = _SIDE * _SMOOTHING
    scale = side / ((high - low).max() + 2 * _MARGIN_MM)
    ground = Image.new("RGB", (side, side), _GROUND)

    def stroke(on: Image.Image, ends: NDArray[np.float64], radius_mm: float, shade: str) -> None:
        pen, radius = ImageDraw.Draw(on), radius_mm * scale
        places = [(x, y) for x, y in (ends - (low + high) / 2) * (scale, -scale) + side / 2]
        pen.line(places, shade, round(2 * radius))
        for x, y in places:
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), shade)

    for tree, kind, (start, end, radius) in scenario.world().obstacles():
        shade = _GOAL if tree == scenario.goal else _SHADES[kind]
        stroke(ground, np.array([start, end], float), radius, shade)
    frames = []
    for moment in range(_FRAMES):
        stroke(ground, route[max(moment - 1, 0) : moment + 1], BODY_RADIUS_MM / 4, _TRAIL)
        frame = ground.copy()
        stroke(frame, route[moment : moment + 1], BODY_RADIUS_MM, _BODY)
        frames.append(np.asarray(frame.reduce(_SMOOTHING)))
    return np.stack(frames[-1:] * _RESTING + frames)
