"""What a track offers to people in a browser: replays, play, and a gallery of its worlds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from worldboard.protocol import Json

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from worldboard.tracks._track import Case


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    meaning: str = ""


@dataclass(frozen=True)
class Survey:
    """What a search has found of a world's transition graph."""

    title: str
    facts: Sequence[Fact]
    states_by_distance: Sequence[int]
    """How many states lie 0, 1, 2 and so on steps from the start."""
    caveat: str | None
    """Says what the figures leave out, if the graph is partial."""


class Exhibit(ABC):
    """A world in the gallery. All of it is public, so it is never an organiser's."""

    name: str
    caption: str
    kind: str
    """What the gallery filters by."""
    rules: str
    source: str
    variation: Sequence[str]
    """How a task's world may differ from this one, a sentence each."""
    animated: bool = True
    """False if the gallery only links to it. Its page is then all the script's `roam`."""

    @abstractmethod
    def preview(self) -> Json:
        """What the script's `tile` animates. It is the same every time, as browsers cache it."""

    @abstractmethod
    def roam(self, request: bytes) -> Json:
        """Answer the script's `roam`, keeping no state. Raises InputError."""

    @abstractmethod
    def surveys(self) -> Sequence[Survey]:
        """Called on each view of the world's page, so it must be bounded and cached."""


@dataclass(frozen=True)
class Glimpse:
    """A public world at play, which the home page loops."""

    name: str
    """If an exhibit has this name too, the home page links to that."""
    caption: str
    """A few words on what a submission does there."""
    film: Callable[[], "NDArray[np.uint8]"]
    """Gives square RGB frames [T, S, S, 3], the same every time. The first is the still."""
    frames_a_second: int = 8


Footage = Callable[["Case", IO[bytes], str], Iterable[bytes]]
"""Lines for the script, from an episode, its transcript and the name of the part asked for.

It runs in the web role, so it passes the agent's lines on undecoded, and bounds what it gives.
Only a `dev` episode's case has its files. Raises InputError.
"""


@dataclass(frozen=True)
class Showcase:
    static: Path
    """A public folder with `showcase.css` and `showcase.js`. docs/playing.md lists its exports."""
    longest_call: int | None = None
    """The most bytes that a person's call needs as JSON. None means that people cannot play."""
    exhibits: Sequence[Exhibit] = ()
    footage: Footage | None = None
    """Given if a replay needs more than the viewer's excerpt of the transcript."""
    glimpses: Sequence[Glimpse] = ()
