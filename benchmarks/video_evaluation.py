"""A whole evaluation by `worldboard diagnose`, decoding included: its time, or its peak memory.

The baseline decodes the same files and takes only the four pixel curves of the model, with SSIM by
the float32 OpenCV recipe.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.harness import WORLDBOARD, figures
from benchmarks.harness.peers import OPENCV

STEPS, CONTEXT = 48, 2
DISTINCT = 8
DIAGNOSE = (*WORLDBOARD, "diagnose", "--json")

BASELINE = """
import sys
from pathlib import Path
sys.path.insert(0, sys.argv[2])
import cv2, numpy as np

cv2.setNumThreads(1)
def blur(x):
    return cv2.GaussianBlur(x, (11, 11), 1.5)[5:-5, 5:-5]
def ssim_map(a, b):
    a, b = a.astype(np.float32), b.astype(np.float32)
    ma, mb = blur(a), blur(b)
    aa, bb, ab = ma * ma, mb * mb, ma * mb
    top = (2 * ab + 6.5025) * (2 * (blur(a * b) - ab) + 58.5225)
    return top / ((aa + bb + 6.5025) * (blur(a * a) - aa + blur(b * b) - bb + 58.5225))
curves = []
for path in sorted(Path(sys.argv[1]).iterdir()):
    with np.load(path) as file:
        _, truth, (prediction,) = file["context"], file["truth"], file["prediction"]
    for step, (ours, true) in enumerate(zip(prediction, truth)):
        change = cv2.absdiff(truth[max(step, 1)], truth[max(step, 1) - 1])
        red, green, blue = cv2.split(change)
        moves = (cv2.max(cv2.max(red, green), blue) > 10).view(np.uint8)
        likeness = ssim_map(ours, true)
        curves.append((
            cv2.mean(likeness), cv2.mean(likeness, moves[5:-5, 5:-5]),
            cv2.PSNR(ours, true), cv2.norm(ours, true, cv2.NORM_L2SQR, moves),
        ))
"""

# A child's peak memory starts at its parent's, so a small process stands between.
METER = """
import os, resource, subprocess, sys

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def write_rollouts(folder: Path, count: int, size: str) -> None:
    """A camera pans over a texture, and the model pans too slowly."""
    width, height = map(int, size.split("x"))
    folder.mkdir()
    for number in range(count):
        dice = np.random.default_rng(number)
        frames = CONTEXT + STEPS
        coarse = dice.integers(0, 248, (height // 24 + 1, (width + frames) // 24 + 1, 3), np.uint8)
        scene = coarse.repeat(24, 0).repeat(24, 1)[:height]
        scene += dice.integers(0, 8, scene.shape, np.uint8)
        true = np.stack([scene[:, at : at + width] for at in range(frames)])
        lagging = true[CONTEXT + np.arange(STEPS) * 4 // 5]
        np.savez_compressed(
            folder / f"{number}.npz",
            context=true[:CONTEXT],
            truth=true[CONTEXT:],
            prediction=lagging[np.newaxis],
        )


def repeat(source: Path, folder: Path, count: int) -> None:
    """By hard links, to spare the disk. Each is still decoded and measured."""
    folder.mkdir()
    for number, path in zip(range(count), itertools.cycle(sorted(source.iterdir()))):
        (folder / f"{number}.npz").hardlink_to(path)


def cost(*command: str | Path) -> Cost:
    """On one core, with the start of Python."""
    done = subprocess.run([sys.executable, "-c", METER, *command], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit("A measured command failed. Its error is above.")
    return Cost(*map(float, done.stdout.split()))


def measure_time(scratch: Path, options: argparse.Namespace) -> None:
    opencv, count, size = OPENCV.require(options), options.rollouts or 16, options.size or "640x360"
    write_rollouts(scratch / "few", min(count, DISTINCT), size)
    repeat(scratch / "few", timed := scratch / "timed", count)
    baseline, ours = cost(sys.executable, "-c", BASELINE, timed, opencv), cost(*DIAGNOSE, timed)
    figures.table(
        [f"{count} rollouts of {STEPS} steps, {size.replace('x', ' by ')}", "CPU time", "Peak"],
        (
            [name, f"{each.seconds:.1f} s", f"{each.peak_mib:.0f} MiB"]
            for name, each in (("The baseline", baseline), ("`diagnose`", ours))
        ),
    )
    figures.say(f"`diagnose` is {baseline.seconds / ours.seconds:.2f} times as fast.")


def measure_memory(scratch: Path, options: argparse.Namespace) -> None:
    count, size = options.rollouts or 64, options.size or "128x72"
    write_rollouts(once := scratch / "once", count, size)
    repeat(once, tenfold := scratch / "tenfold", 10 * count)
    figures.table(
        [f"Rollouts of {STEPS} steps, {size.replace('x', ' by ')}", "Peak memory"],
        (
            [rollouts, f"{cost(*DIAGNOSE, folder).peak_mib:.0f} MiB"]
            for rollouts, folder in ((count, once), (10 * count, tenfold))
        ),
    )


def main() -> None:
    measures = {"time": measure_time, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--size", help="A frame's: 640x360 for time, and 128x72 for memory.")
    parser.add_argument("--rollouts", type=int, help="16 for time, and 64 for memory.")
    OPENCV.add_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measures[options.measure](Path(scratch), options)


if __name__ == "__main__":
    main()
