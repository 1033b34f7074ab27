"""Game states in AutoWorldModel-Bench's parquet format, and the windows that are scored.

Files are written and read as streams. pyarrow is imported only when one is.
"""

from worldboard.states._drawing import USUAL, draw
from worldboard.states._generating import check_room, generate
from worldboard.states._reading import Census, census, count, read
from worldboard.states._scoring import Score, constant_velocity, copy_last, score
from worldboard.states._trajectory import Trajectory
from worldboard.states._windows import Windows, cut
from worldboard.states._writing import write

__all__ = [
    "USUAL",
    "Census",
    "Score",
    "Trajectory",
    "Windows",
    "census",
    "check_room",
    "constant_velocity",
    "copy_last",
    "count",
    "cut",
    "draw",
    "generate",
    "read",
    "score",
    "write",
]
