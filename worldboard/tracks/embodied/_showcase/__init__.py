"""The clearing in a browser, from above."""

from pathlib import Path
from typing import Any

from worldboard.tracks import Glimpse, Showcase
from worldboard.tracks.embodied._showcase._truth import truth

__all__ = ["SHOWCASE"]


def _film() -> Any:
    # Imported here, so that the judge starts without numpy.
    from worldboard.tracks.embodied._showcase._film import film

    return film()


SHOWCASE = Showcase(
    static=Path(__file__).parent / "static",
    longest_call=512,
    footage=truth,
    glimpses=[Glimpse("clearing", "Cross with no map", _film, frames_a_second=12)],
)
