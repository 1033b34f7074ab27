"""Frames generated a CPU-second for each game: played, and played and written as parquet.

    python benchmarks/state_generation_speed.py [EPISODES]

The baseline for writing is to play the same episodes and keep nothing.
"""

import sys
import tempfile
import time
from pathlib import Path

from worldboard import games, states


def main() -> None:
    episodes = int(sys.argv[1]) if sys.argv[1:] else 1_000
    print("| Game | Entities | Frames an episode | Played | Written | Ratio | Bytes a frame |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for game in games.NAMES:
        with tempfile.TemporaryDirectory() as folder:
            states.generate(game, folder, episodes={"val": 1})
            started = time.process_time()
            frames = sum(states.draw(game, "train", index).num_frames for index in range(episodes))
            playing = time.process_time() - started
            states.generate(game, folder, episodes={"train": episodes})
            writing = time.process_time() - started - playing
            size = Path(folder, "train.parquet").stat().st_size
        print(
            f"| {game} | {games.info(game).max_entities} | {frames / episodes:.0f} "
            f"| {round(frames / playing, -3):,.0f} | {round(frames / writing, -3):,.0f} "
            f"| {playing / writing:.2f} | {size / frames:.0f} |"
        )


if __name__ == "__main__":
    main()
