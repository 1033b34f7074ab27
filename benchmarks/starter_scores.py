"""Trains the starters, and scores them on held-out windows beside the two baselines.

python -m benchmarks.starter_scores [--games pong racer] [--starters dreamer] [--keep DIR]

Fails unless each starter beats copy-last at horizon 10 on one of the games at least.
"""

import argparse
import io
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import figures
from worldboard import games, starters, states

EPISODES = {"train": 2000, "val": 200}


def run(*arguments: object, given: bytes | None = None) -> tuple[bytes, float]:
    """What Python prints, and its seconds of CPU."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, *map(str, arguments)]
    # Threads would spin while they wait, and the order of their sums would change the model.
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    printed = subprocess.check_output(command, input=given, env=one_thread)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return printed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def predicted(model: Path, windows: states.Windows) -> tuple[dict[str, np.ndarray], float]:
    inputs = io.BytesIO()
    np.savez(inputs, **windows.inputs())
    printed, seconds = run(model / "predict.py", given=inputs.getvalue())
    return dict(np.load(io.BytesIO(printed))), seconds


def row(game: str, name: str, score: states.Score, *seconds: float | None) -> list[str]:
    counts = list(score.counts.values())
    cells = [f"{each.composite:.3f}" for each in counts]
    cells += [f"{each.position_l1:.4f}" for each in counts]
    cells += ["" if each is None else f"{each:.0f} s" for each in seconds]
    return [game, name, *cells]


def rows_of(
    game: str, options: argparse.Namespace, folder: Path, winners: set[str]
) -> Iterator[list[str]]:
    data = folder / game / "data"
    states.generate(game, data, episodes=EPISODES)
    held_out = (states.draw(game, "test", index) for index in range(options.windows))
    windows = states.cut(held_out, games.info(game).max_entities)
    copied = states.score(states.copy_last(windows.inputs()), windows)
    yield row(game, "copy-last", copied)
    coasting = states.score(states.constant_velocity(windows.inputs()), windows)
    yield row(game, "constant velocity", coasting)
    for name in options.starters:
        model, training = folder / game / name, None
        if not (model / "experiments.jsonl").exists():
            command = ("train", name, data, "--out", model, "--seed", options.seed, "--overwrite")
            _, training = run("-m", "worldboard", *command)
        prediction, predicting = predicted(model, windows)
        score = states.score(prediction, windows)
        yield row(game, f"`{name}`", score, training, predicting)
        if score.counts[10].composite > copied.counts[10].composite:
            winners.add(name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=games.NAMES, default=["pong", "racer"])
    parser.add_argument("--starters", nargs="+", choices=starters.NAMES, default=starters.NAMES)
    parser.add_argument("--windows", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="keeps the models here, and reuses any it finds")
    options = parser.parse_args()
    headings = ["Composite 1", "10", "20", "Position L1 1", "10", "20", "Train", "Predict"]
    winners: set[str] = set()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        rows = (row for game in options.games for row in rows_of(game, options, folder, winners))
        figures.table(["Game", "Model", *headings], rows, labels=2)
    if losers := [name for name in options.starters if name not in winners]:
        sys.exit(f"Never ahead of copy-last at horizon 10: {', '.join(losers)}.")


if __name__ == "__main__":
    main()
