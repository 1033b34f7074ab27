"""The tables of scores that a board is ranked on."""

from collections import Counter
from typing import Literal

from worldboard.schemas._boards import BoardHead
from worldboard.schemas._shape import Shape

Arrangement = Literal["exact", "shuffled", "run_means"]


class BoardTask(Shape):
    task: str
    family: str


class ScoreTable(Shape):
    submission: str
    name: str
    team: str
    score: float
    """As on the board. It is the view's aggregate of `scores`."""
    task_scores: list[float]
    """The mean of each task's runs."""
    scores: list[list[float]]
    """A row for each run, and a column for each task."""


class ScoreTables(BoardHead):
    columns: list[BoardTask]
    """The view's tasks, in the order of the tables."""
    over: Literal["episodes", "runs"]
    """What is independent, as `worldboard.stats` takes it."""
    bounds: tuple[float, float] | None
    """Likewise the floor and the ceiling that the board's intervals allow for."""
    arrangement: Arrangement
    """`exact` where you may see the episodes. Else each task's runs are `shuffled`, so that no
    score can be matched to its episode. Where that would change a best run or narrow a mean's
    interval, a table has one column, of `run_means`."""
    entries: list[ScoreTable]
    """Best first."""

    @property
    def labels(self) -> list[str]:
        """Each entry's name. The team is added to a name that is shared, and no two are equal."""
        labels = [entry.name for entry in self.entries]
        for fact in ("team", "submission"):
            uses = Counter(labels)
            labels = [
                f"{label} ({getattr(entry, fact)})" if uses[label] > 1 else label
                for label, entry in zip(labels, self.entries, strict=True)
            ]
        return labels
