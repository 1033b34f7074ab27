"""One model in the clearing, with its memory as the only thing that varies."""

from worldboard.experiments.memory._conditions import CONDITIONS, Design, run
from worldboard.experiments.memory._report import Report, as_markdown

__all__ = ["CONDITIONS", "Design", "Report", "as_markdown", "run"]
