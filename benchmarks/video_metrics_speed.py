"""CPU time of `worldboard.metrics` for a 640 by 360 RGB frame on one thread, against OpenCV's."""

import argparse
import importlib
import os
import sys
from functools import partial
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import figures
from benchmarks.harness.peers import OPENCV
from benchmarks.harness.timing import CPU, WALL, Work, best_in_turns, seconds
from worldboard import metrics

Frames = NDArray[np.uint8]

STEPS, HEIGHT, WIDTH = 8, 360, 640


def footage(cv2: ModuleType) -> tuple[Frames, Frames]:
    """A textured scene whose middle ninth slides, and a noisy prediction of it."""
    random = np.random.default_rng(0)
    coarse = random.integers(0, 256, (HEIGHT // 8, WIDTH // 8, 3), np.uint8)
    scene = cv2.resize(coarse, (WIDTH, HEIGHT))
    truth = np.array([scene] * STEPS)
    middle = np.s_[HEIGHT // 3 : 2 * HEIGHT // 3, WIDTH // 3 : 2 * WIDTH // 3]
    for step, frame in enumerate(truth):
        frame[middle] = np.roll(scene[middle], 3 * step, axis=1)
    return (truth + random.normal(0, 8, truth.shape)).clip(0, 255).astype(np.uint8), truth


def opencv_ssim(cv2: ModuleType, prediction: Frames, truth: Frames) -> float:
    """The recipe of OpenCV's tutorial, in float32, over the windows that fit."""
    blur = partial(cv2.GaussianBlur, ksize=(11, 11), sigmaX=1.5)
    x, y = prediction.astype(np.float32), truth.astype(np.float32)
    mean_x, mean_y = blur(x), blur(y)
    cross, squares = mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
    kept = (2 * cross + 6.5025) * (2 * (blur(x * y) - cross) + 58.5225)
    whole = (squares + 6.5025) * (blur(x * x) + blur(y * y) - squares + 58.5225)
    return float(np.mean(cv2.mean((kept / whole)[5:-5, 5:-5])[:3]))


def on_path(path: str, work: Work) -> Work:
    def forced() -> object:
        os.environ["WORLDBOARD_SIMD"] = path
        return work()

    return forced


def report_frames(cv2: ModuleType, prediction: Frames, truth: Frames, rounds: int) -> None:
    paths, rows, ratios = metrics.code_paths(), [], {}

    def measure(name: str, work: Work, peer: Work | None = None, frames: int = STEPS) -> None:
        works = [on_path(path, work) for path in paths] + ([peer] if peer else [])
        times = [1000 * total / frames for total in best_in_turns(rounds, works, CPU)]
        rows.append([name, *(f"{each:.3g}" for each in times)])
        if peer:
            ratios[name] = {path: times[-1] / times[at] for at, path in enumerate(paths)}
            rows[-1].append(f"{times[-1] / times[0]:.1f}")

    pairs = ("SSIM", metrics.ssim, partial(opencv_ssim, cv2)), ("PSNR", metrics.psnr, cv2.PSNR)
    for name, ours, theirs in pairs:
        for label, steps in (name, STEPS), (f"{name}, one frame a call", 1):
            x, y = prediction[:steps], truth[:steps]
            work = partial(ours, x, y, threads=1)
            peer = partial(lambda score, x, y: list(map(score, x, y)), theirs, list(x), list(y))
            np.testing.assert_allclose(work(), peer(), rtol=0, atol=1e-5)
            measure(label, work, peer, steps)
        measure(f"{name}, dynamic", partial(ours, prediction, truth, dynamic=True, threads=1))
    other, samples = truth[::-1].copy(), np.array([prediction, truth, prediction[::-1]])
    for name, metric, arguments in (
        ("Calibration, 3 samples", metrics.calibration, (samples, truth)),
        ("Divergence", metrics.counterfactual_divergence, (prediction, other, truth, other)),
        ("Failure faithfulness", metrics.failure_faithfulness, (prediction, truth, other)),
        ("Object permanence", metrics.object_permanence, (prediction, truth)),
    ):
        measure(name, partial(metric, *arguments, threads=1))
    del os.environ["WORLDBOARD_SIMD"]

    names = (f"`{path}`" for path in paths)
    figures.table(["ms a frame", *names, f"OpenCV {cv2.__version__}", "Times as fast"], rows)
    best, *slower = ratios["SSIM"].values()
    without = f", or {slower[0]:.0f} without AVX-512" if paths[0] == "avx512" else ""
    figures.headline("SSIM", f"{best:.0f} times as fast as OpenCV's recipe{without}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    OPENCV.add_option(parser)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    sys.path.append(str(OPENCV.require(options)))
    cv2 = importlib.import_module("cv2")
    cv2.setNumThreads(1)
    prediction, truth = footage(cv2)
    report_frames(cv2, prediction, truth, options.rounds)

    works = [partial(metrics.ssim, prediction, truth, threads=count) for count in (1, None)]
    alone, shared = best_in_turns(options.rounds, works, WALL)
    random = np.random.default_rng(0)
    latents, actions = random.normal(size=(64, 48, 256)), random.normal(size=(64, 48, 7))
    probe = seconds(partial(metrics.action_recoverability, latents, actions, threads=1), CPU)
    figures.say(
        f"SSIM on all cores is {alone / shared:.1f} times as fast as on one. A probe of 64 "
        f"rollouts, 48 steps and 256 latents takes {probe:.2f} s."
    )


if __name__ == "__main__":
    main()
