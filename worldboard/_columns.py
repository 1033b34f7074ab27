"""What a track asks its boards to show beside the score."""

from dataclasses import dataclass
from typing import Literal

_LAYOUTS = {"number": "z.3f", "signed": "+z.3f", "percent": "z.0%"}


@dataclass(frozen=True)
class Column:
    """A measure of a result's `diagnostics.measures`, shown beside each score. It does not rank."""

    measure: str
    heading: str
    meaning: str
    style: Literal["number", "signed", "percent"] = "number"

    def written(self, value: float | None) -> str:
        return "\N{EN DASH}" if value is None else format(value, _LAYOUTS[self.style])


MEAN_OF_RUNS = Column("run_mean", "Mean", "The mean score of all its runs.")
SPREAD_OF_RUNS = Column("run_spread", "Spread", "Its best run's score less its worst run's.")
"""A result has both measures where its aggregation is over runs."""


@dataclass(frozen=True)
class Reference:
    """What some policy that takes no skill scores on all of a version's ranked tasks."""

    label: str
    score: float
    meaning: str = ""
