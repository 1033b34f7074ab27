"""Streams a whole training file through the full preset's pool, and reports the memory it took.

worldboard generate breakout DIR --episodes train=10000
python benchmarks/starter_memory.py DIR
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np

from worldboard import states
from worldboard.starters import loader, trainer
from worldboard.starters.dreamer import Dreamer


def peak_mib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def main() -> None:
    path, config = Path(sys.argv[1], "train.parquet"), Dreamer.presets["full"]
    episodes, imported, began = states.count(path), peak_mib(), time.process_time()
    pool = loader.Pool(
        path, config.window, config.pool_episodes, config.pool_mib, np.random.default_rng(0)
    )
    trainer.measure(list(pool.episodes), config.bins)
    pool.turn_over(episodes)
    print(f"{episodes:,} episodes in {time.process_time() - began:.0f} s of CPU.")
    print(f"Peak: {peak_mib()} MiB, of which {imported} MiB are the imports.")
    if peak_mib() >= 1024:
        sys.exit("That is over 1 GiB.")


if __name__ == "__main__":
    main()
