"""Peak memory of generating, importing and scoring a game's data, through the real commands.

    python -m benchmarks.state_memory [--times 10] [--game NAME]

The game is the one with the most entities. A peak is of the command and all that it starts
together, so scoring uses bubblewrap, whose sandboxes are among them. Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.harness import WORLDBOARD, figures
from worldboard import games, states

MIB = 2**20
LIMIT = 1024 * MIB


def resident(process: int) -> int:
    """Of a process and its descendants. Shared pages count once for each."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [int(child) for each in lists for child in each.read_text().split()]
        return pages * os.sysconf("SC_PAGE_SIZE") + sum(map(resident, children))
    return 0


def peak_of(*arguments: str | Path) -> int:
    environment = os.environ | {"WORLDBOARD_SANDBOX": "bubblewrap"}
    command = subprocess.Popen(
        [*WORLDBOARD, *arguments], env=environment, stdout=subprocess.DEVNULL
    )
    peak = 0
    while not (ended := os.wait4(command.pid, os.WNOHANG))[0]:
        peak = max(peak, resident(command.pid))
        time.sleep(0.05)
    _, status, usage = ended
    if status:
        sys.exit(f"`worldboard {arguments[0]}` failed.")
    # The kernel's own figure catches what falls between two samples.
    return max(peak, usage.ru_maxrss * 1024)


def predict(handout: Path, predictions: Path) -> None:
    """Copy-last with noise, so that it compresses no better than a model's outputs."""
    rng = np.random.default_rng(0)
    predictions.mkdir()
    for path in handout.glob("**/windows/*/*.npz"):
        with np.load(path) as inputs:
            frozen = np.repeat(inputs["states"][:, -1:, :, :3], 20, axis=1)
            noisy = frozen + rng.random(frozen.shape, np.float32) / 100
            np.savez(predictions / path.name, ids=inputs["ids"], states=noisy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=float, default=10, help="the usual number of episodes")
    parser.add_argument(
        "--game", default=max(games.NAMES, key=lambda name: games.info(name).max_entities)
    )
    chosen = parser.parse_args()
    sizes = ",".join(f"{split}={round(n * chosen.times)}" for split, n in states.USUAL.items())
    with tempfile.TemporaryDirectory() as scratch:
        data, site, handout, outputs = (Path(scratch, name) for name in "abcd")
        peaks = {
            "`generate`": peak_of("generate", chosen.game, data, "--episodes", sizes),
            "`benchmark import`": peak_of(
                "benchmark", "import", data, "--name", "large", "--data", site
            ),
            "`download`": peak_of("download", "--local", data, handout),
        }
        predict(handout, outputs)
        peaks["`run`, on predictions"] = peak_of("run", data, outputs)
        on_disk = sum(path.stat().st_size for path in data.iterdir())
    figures.table(
        [f"On {on_disk // MIB:,} MiB of {chosen.game}", "Peak"],
        ([command, f"{peak // MIB} MiB"] for command, peak in peaks.items()),
    )
    if max(peaks.values()) >= LIMIT:
        sys.exit("A command took 1 GiB or more.")


if __name__ == "__main__":
    main()
