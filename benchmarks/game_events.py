"""What happens in the games' episodes, under the usual mix of policies.

python -m benchmarks.game_events [--episodes N]
"""

import argparse

import numpy as np

from benchmarks.harness import figures
from worldboard import games

FLAGS = ("collided", "died", "spawned", "scored")
WINDOW = 28


def still_error(played: games.Playthrough) -> float:
    """The position L1 of copying frame 7, ten frames on."""
    places = played.states[:, played.mutable_mask, :2]
    return float(np.abs(places[17] - places[7]).sum(axis=-1).mean())


def row(name: str, episodes: int) -> list[str]:
    channels = [games.info(name).globals.index(flag) for flag in FLAGS]
    lengths, flags, endings, errors = [], [], [], []
    for seed in range(episodes):
        played = games.play(name, seed)
        lengths.append(len(played.states))
        flags.append(played.globals[:, channels].sum(axis=0))
        endings.append(played.terminals[-1])
        if lengths[-1] >= WINDOW:
            errors.append(still_error(played))
    return [
        f"`{name}`",
        f"{np.mean(lengths):.0f}",
        f"{1 - len(errors) / episodes:.1%}",
        *(f"{mean:.1f}" for mean in np.mean(flags, axis=0)),
        f"{np.mean(endings):.0%}",
        f"{np.mean(errors):.3f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=3000)
    episodes = parser.parse_args().episodes
    heads = ["Frames", f"Under {WINDOW}", *map(str.title, FLAGS), "Ended", "Still L1"]
    figures.table(["Game", *heads], (row(name, episodes) for name in games.NAMES))
    figures.say(f"Means over {episodes:,} episodes of each game.")


if __name__ == "__main__":
    main()
