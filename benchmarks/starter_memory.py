"""Streams a whole training file through the full preset's pool, and reports the memory it took.

python -m benchmarks.starter_memory [DIR | --episodes 10000]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import WORLDBOARD, figures
from worldboard import states
from worldboard.starters import loader, trainer
from worldboard.starters.dreamer import Dreamer


def peak_mib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def measure(path: Path) -> None:
    config, episodes, imported = Dreamer.presets["full"], states.count(path), peak_mib()
    pool = loader.Pool(
        path, config.window, config.pool_episodes, config.pool_mib, np.random.default_rng(0)
    )
    trainer.measure(list(pool.episodes), config.bins)
    pool.turn_over(episodes)
    figures.say(
        f"On {episodes:,} episodes it peaks at {peak_mib()} MiB, of which {imported} MiB are the "
        "imports."
    )
    if peak_mib() >= 1024:
        sys.exit("That is over 1 GiB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="what `worldboard generate` wrote")
    parser.add_argument("--episodes", type=int, default=10_000, help="of breakout, with no data")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = options.data or Path(scratch, "data")
        if not options.data:
            # In a process of its own, whose memory does not count.
            command = ["generate", "breakout", data, "--episodes", f"train={options.episodes}"]
            subprocess.run([*WORLDBOARD, *command], check=True)
        measure(data / "train.parquet")


if __name__ == "__main__":
    main()
