"""What an organiser may choose about an import."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from worldboard.errors import DatasetError
from worldboard.tracks._settings import check_names, whole_number

USUAL_HORIZON = 48
USUAL_WIDTH = 128

SETTINGS = {
    "camera": "which camera of a LeRobot data set (default: the first that is not on a wrist)",
    "actions": "LeRobot columns, with commas between, or none (default: action, or all action.*)",
    "context": "frames that a model is shown (default: 4)",
    "horizon": f"frames to predict (default: {USUAL_HORIZON}, or what most episodes allow)",
    "size": f"WIDTH, or WIDTHxHEIGHT with a crop to fit (default: at most {USUAL_WIDTH} wide)",
    "stride": "keep every Nth frame, to lower the frame rate (default: 1)",
    "gap": "frames unused between rollouts (default: a quarter horizon; a whole one if hidden)",
    "per_recording": "the most rollouts from one episode (default: 16)",
    "rollouts": "the most rollouts in all (default: 256)",
}

_LEAST = {"context": 1, "horizon": 2, "stride": 1, "gap": 0, "per_recording": 1, "rollouts": 1}
_SIZE = re.compile(r"([0-9]{1,4})(?:\s*[x\u00d7]\s*([0-9]{1,4}))?", re.IGNORECASE)
_SMALLEST_SIDE = 8


@dataclass(frozen=True)
class Settings:
    """None leaves the choice to the data."""

    camera: str | None = None
    actions: tuple[str, ...] | None = None
    width: int | None = None
    height: int | None = None
    context: int = 4
    horizon: int | None = None
    stride: int = 1
    gap: int | None = None
    per_recording: int = 16
    rollouts: int = 256

    @classmethod
    def parse(cls, given: Mapping[str, str]) -> "Settings":
        texts = {name: str(text).strip() for name, text in given.items()}
        check_names(texts, SETTINGS)
        width, height = _size(texts["size"]) if "size" in texts else (None, None)
        actions = _columns(texts["actions"]) if "actions" in texts else None
        counts = {
            name: whole_number(name, text, _LEAST[name])
            for name, text in texts.items()
            if name in _LEAST
        }
        return cls(texts.get("camera"), actions, width, height, **counts)


def _size(text: str) -> tuple[int, int | None]:
    size = _SIZE.fullmatch(text)
    if not size or any(side and int(side) < _SMALLEST_SIDE for side in size.groups()):
        raise DatasetError(
            f"`size` is {text!r}. Set a width such as 128, or a width and height such as 128x72, "
            f"each {_SMALLEST_SIDE} or more."
        )
    return int(size[1]), int(size[2]) if size[2] else None


def _columns(text: str) -> tuple[str, ...]:
    columns = tuple(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
    if not columns:
        raise DatasetError("`actions` is empty. Set the names of columns, or none.")
    return () if text.lower() == "none" else columns
