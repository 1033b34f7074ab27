"""Times `metrics.state_scores` against vectorised numpy, on the same arrays in one run.

    python -m benchmarks.state_scoring_speed

The baseline is the definitions as vectorised numpy. Beside it stands the quicker of two versions
that are tuned by hand. They check nothing, and sum in float32. Times are the best of several
rounds, in CPU time, so a second core does not count for the kernel.
"""

import argparse
from functools import partial

import numpy as np

from benchmarks.harness import figures
from benchmarks.harness.timing import CPU, best_in_turns
from worldboard import metrics

Array = np.ndarray
Scores = dict[str, float]

# Windows, entities, and the channels of the prediction and of the truth.
CASES = [
    (64, 5, 3, 23),
    (64, 52, 3, 23),
    (3_000, 5, 3, 23),
    (3_000, 52, 3, 3),
    (3_000, 52, 3, 23),
    (3_000, 52, 23, 23),
    (30_000, 52, 3, 3),
    (30_000, 52, 3, 23),
]


def scores(position_l1: float, predicted: Array, real: Array) -> Scores:
    positives = np.count_nonzero(predicted) + np.count_nonzero(real)
    alive_f1 = 2 * np.count_nonzero(predicted & real) / positives if positives else 1.0
    composite = 0.9 * max(0.0, 1.0 - position_l1) + 0.1 * alive_f1
    return {"position_l1": position_l1, "alive_f1": alive_f1, "composite": composite}


def as_defined(prediction: Array, truth: Array, mask: Array) -> Scores:
    errors = np.abs(prediction[..., :2] - truth[..., :2]).sum(-1)
    alive = (prediction[..., 2] > 0.5)[mask], (truth[..., 2] > 0.5)[mask]
    return scores(float(errors[mask].mean()), *alive)


def selected_first(prediction: Array, truth: Array, mask: Array) -> Scores:
    predicted, real = prediction[..., :3][mask], truth[..., :3][mask]
    position_l1 = float(np.abs(predicted[:, :2] - real[:, :2]).sum()) / len(real)
    return scores(position_l1, predicted[:, 2] > 0.5, real[:, 2] > 0.5)


def by_channel(prediction: Array, truth: Array, mask: Array) -> Scores:
    errors = np.abs(prediction[..., 0] - truth[..., 0]) + np.abs(prediction[..., 1] - truth[..., 1])
    position_l1 = float((errors * mask).sum()) / np.count_nonzero(mask)
    return scores(position_l1, (prediction[..., 2] > 0.5) & mask, (truth[..., 2] > 0.5) & mask)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--most-windows", type=int, default=30_000)
    options = parser.parse_args()
    rng, rows, ratios = np.random.default_rng(0), [], []
    for windows, entities, *channels in (it for it in CASES if it[0] <= options.most_windows):
        arrays = [rng.random((windows, entities, each), np.float32) for each in channels]
        arrays.append(rng.random((windows, entities)) < 0.8)
        ways = [as_defined, selected_first, by_channel]
        ours = metrics.state_scores(*arrays)
        for way in ways:
            theirs = way(*arrays)
            assert all(abs(theirs[name] - ours[name]) < 1e-5 for name in ours)
        works = [partial(way, *arrays) for way in (metrics.state_scores, *ways)]
        core, plain, *tuned = best_in_turns(options.rounds, works, CPU)
        ratios.append(plain / core)
        sizes = f"{windows:,}", entities, f"{channels[0]}, {channels[1]}"
        time = f"{core * 1e6:.1f} µs" if core < 1e-4 else f"{core * 1e3:.2f} ms"
        rows.append([*sizes, time, f"{plain / core:.1f}", f"{min(tuned) / core:.1f}"])
    headings = ["Windows", "Entities", "Channels predicted, true", "Core"]
    figures.table([*headings, "Times as fast as numpy", "Than tuned"], rows, labels=0)
    figures.headline(
        "Scoring game states", f"{figures.span(ratios, '.0f')} times as fast as vectorised numpy"
    )


if __name__ == "__main__":
    main()
