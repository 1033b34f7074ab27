"""Game states in AutoWorldModel-Bench's parquet format: drawn, written and read as streams.

pyarrow is imported only when a file is read or written.
"""

from worldboard.states._drawing import USUAL, draw
from worldboard.states._generating import check_room, generate
from worldboard.states._reading import count, read
from worldboard.states._trajectory import Trajectory
from worldboard.states._writing import write

__all__ = ["USUAL", "Trajectory", "check_room", "count", "draw", "generate", "read", "write"]
