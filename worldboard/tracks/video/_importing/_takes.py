"""What every format is read into before it is cut, and the notes on what was left out."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from worldboard.errors import DatasetError
from worldboard.tracks.video._rollouts import Floats

_log = logging.getLogger(__name__)


class Unusable(DatasetError):
    """One episode cannot be used, though others may. `why` follows "left out as"."""

    def __init__(self, why: str, example: str) -> None:
        super().__init__(f"{why} ({example})")
        self.why, self.example = why, example


@dataclass(frozen=True)
class Take:
    """One episode, as a stretch of a video."""

    name: str
    video: str
    start: float
    """In seconds from the video's first frame."""
    frames: int
    period: float
    """The seconds from one frame to the next, by the video's clock."""
    actions: Callable[[], Floats]
    """[frames or one fewer, A]. Row t is taken at frame t. Raises Unusable."""
    is_whole_video: bool = False
    """It has every frame of its video, whenever that comes."""


@dataclass(frozen=True)
class Shoot:
    """All the takes of a data set."""

    scene: str
    fps: float
    takes: Sequence[Take]
    aspect: float | None = None
    """Width over height, where the videos differ in it."""


class Notes:
    """Public sentences, so they name no file. Only the organiser is given examples."""

    def __init__(self) -> None:
        self.sentences: list[str] = []
        self._left_out: dict[str, tuple[int, int, str]] = {}

    def add(self, sentence: str) -> None:
        self.sentences.append(sentence)

    def left_out(self, problem: Unusable) -> None:
        place, count, example = self._left_out.get(
            problem.why, (len(self.sentences), 0, problem.example.rstrip("."))
        )
        self._left_out[problem.why] = place, count + 1, example
        episodes = f"{count + 1:,} episodes are" if count else "1 episode is"
        self.sentences[place : place + 1] = [f"{episodes} left out as {problem.why}."]

    def warn(self) -> None:
        for reason in self._with_examples():
            _log.warning("%s", reason)

    def nothing_left(self) -> DatasetError:
        reasons = " ".join(self._with_examples())
        return DatasetError(
            f"No episode can be used. {reasons or 'The data set lists none.'} Correct the data or "
            "the settings, and import it again."
        )

    def _with_examples(self) -> list[str]:
        return [
            f"{self.sentences[place].removesuffix('.')} ({example})."
            for place, _, example in self._left_out.values()
        ]
