"""Times `metrics.state_scores` against vectorised numpy, on the same arrays in one run.

    python benchmarks/state_scoring_speed.py

The baseline is the definitions as vectorised numpy. Beside it stands the quicker of two versions
that are tuned by hand. They check nothing, and sum in float32. Times are the best of several
rounds, in CPU time, so a second core does not count for the kernel.
"""

import time
from collections.abc import Callable, Sequence

import numpy as np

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
ROUNDS = 15
ROUND_SECONDS = 0.02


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


def seconds(functions: Sequence[Callable[..., object]], arrays: Sequence[Array]) -> list[float]:
    """The best time of each. They take turns, so that all meet the same load."""
    best = [float("inf")] * len(functions)
    for _ in range(ROUNDS):
        for at, function in enumerate(functions):
            started = time.process_time()
            function(*arrays)
            calls = 1 + int(ROUND_SECONDS / (time.process_time() - started))
            started = time.process_time()
            for _ in range(calls):
                function(*arrays)
            best[at] = min(best[at], (time.process_time() - started) / calls)
    return best


def main() -> None:
    rng = np.random.default_rng(0)
    print("| Windows | Entities | Channels | Core | numpy | Ratio | Tuned numpy | Ratio |")
    print("|--:|--:|--:|--:|--:|--:|--:|--:|")
    for windows, entities, *channels in CASES:
        arrays = [rng.random((windows, entities, each), np.float32) for each in channels]
        arrays.append(rng.random((windows, entities)) < 0.8)
        ways = [as_defined, selected_first, by_channel]
        ours = metrics.state_scores(*arrays)
        for way in ways:
            assert all(abs(way(*arrays)[name] - ours[name]) < 1e-5 for name in ours)
        core, *plain = seconds([metrics.state_scores, *ways], arrays)
        print(
            f"| {windows:,} | {entities} | {channels[0]}, {channels[1]} | {core * 1e6:,.1f} µs "
            f"| {plain[0] * 1e6:,.0f} µs | {plain[0] / core:.1f} "
            f"| {min(plain[1:]) * 1e6:,.0f} µs | {min(plain[1:]) / core:.1f} |"
        )


if __name__ == "__main__":
    main()
