"""Frames generated a CPU-second for each game: played, and played and written as parquet.

    python -m benchmarks.state_generation_speed [EPISODES]

The baseline for writing is to play the same episodes and keep nothing.
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.harness import figures
from worldboard import games, states


def row(game: str, episodes: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        states.generate(game, folder, episodes={"val": 1})
        started = time.process_time()
        frames = sum(states.draw(game, "train", index).num_frames for index in range(episodes))
        playing = time.process_time() - started
        states.generate(game, folder, episodes={"train": episodes})
        writing = time.process_time() - started - playing
        size = Path(folder, "train.parquet").stat().st_size
    rates = (f"{round(frames / seconds, -3):,.0f}" for seconds in (playing, writing))
    return [game, *rates, f"{size / frames:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", nargs="?", type=int, default=300)
    episodes = parser.parse_args().episodes
    headings = ["Game", "Played", "Played and written", "Bytes a frame on disk"]
    figures.table(headings, (row(game, episodes) for game in games.NAMES))


if __name__ == "__main__":
    main()
