"""Scores the baselines of video-arcade, and tricks that must not beat them.

python benchmarks/video_fairness.py [--secret TEXT] [--baselines]
"""

import argparse
import runpy
import time
from collections.abc import Callable

import numpy as np

from worldboard import metrics, stats
from worldboard.tracks import Manifest
from worldboard.tracks.video import track
from worldboard.tracks.video._rollouts import Rollout
from worldboard.tracks.video._rules import Rules
from worldboard.tracks.video._storage import load_recording

Model = Callable[[Rollout], np.ndarray]

BASELINES = ("`action-aware`", "`action-blind`", "`copy-last-frame`")


def kit(name: str) -> Model:
    [folder] = (each.folder for each in track.kits if each.name == name)
    predict = runpy.run_path(str(folder / "agent.py"))["predict"]
    return lambda rollout: predict(rollout.context, rollout.actions)


def held(frame_of: Callable[[Rollout], np.ndarray | int]) -> Model:
    return lambda rollout: np.broadcast_to(frame_of(rollout), rollout.truth.shape).astype(np.uint8)


def blurred(model: Model, reach: int) -> Model:
    def predict(rollout: Rollout) -> np.ndarray:
        frames = model(rollout).astype(np.uint16)
        for axis in (1, 2):
            shifts = range(-reach, reach + 1)
            frames = sum(np.roll(frames, by, axis) for by in shifts) // len(shifts)
        return frames.astype(np.uint8)

    return predict


def faded(model: Model) -> Model:
    def predict(rollout: Rollout) -> np.ndarray:
        frames = model(rollout)
        return (frames // 2 + background(rollout) // 2).astype(np.uint8)

    return predict


def background(rollout: Rollout) -> np.ndarray:
    return np.median(rollout.context[-1], axis=(0, 1))


def models() -> dict[str, Model]:
    aware, blind = kit("action-aware"), kit("action-blind")
    still, rng = held(lambda rollout: rollout.context[-1]), np.random.default_rng(0)
    return {
        "The truth": lambda rollout: rollout.truth,
        "`action-aware`": aware,
        "`action-blind`": blind,
        "`copy-last-frame`": still,
        "`action-aware`, blurred over 5 pixels": blurred(aware, 2),
        "`action-blind`, blurred over 5 pixels": blurred(blind, 2),
        "The last frame, blurred over 5 pixels": blurred(still, 2),
        "The last frame, blurred over 13 pixels": blurred(still, 6),
        "The last frame, faded by half": faded(still),
        "The mean of the context": held(lambda rollout: rollout.context.mean(axis=0)),
        "The background alone": held(background),
        "Grey": held(lambda _: 128),
        "Black": held(lambda _: 0),
        "Noise": lambda rollout: rng.integers(0, 256, rollout.truth.shape, np.uint8),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secret", type=str.encode, help="Score the test split of this secret.")
    parser.add_argument("--baselines", action="store_true", help="Leave out the tricks.")
    arguments = parser.parse_args()
    began = time.process_time()
    dataset = track.shipped[0].make(arguments.secret)
    first, last = Rules.model_validate(dataset.rules).ranked_steps
    print(f"Made in {time.process_time() - began:.1f} s of CPU. Steps {first} to {last} rank.\n")

    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    split = manifest.ranked_split
    files = (dataset.files[dataset.episodes[at].files[0]] for at in manifest.positions(split))
    recordings = [load_recording(file).rollouts for file in files]
    scenes = manifest.tasks(split)
    by_model = {}
    print("| Prediction | Score | 95% interval |\n|---|--:|---|")
    for name, model in models().items():
        if arguments.baselines and name not in BASELINES:
            continue
        curves = np.array(
            [
                [metrics.ssim(model(each), each.truth, dynamic=True) for each in rollouts]
                for rollouts in recordings
            ]
        )
        scores = curves[..., first - 1 : last].mean(axis=(1, 2)).clip(0, 1)
        table = scores.reshape(len(scenes), -1).T
        found = stats.estimate(table, "iqm", bounds=(0, 1))
        print(f"| {name} | {found.value:.3f} | {found.low:.3f} to {found.high:.3f} |")
        by_model[name] = table, curves.mean(axis=(0, 1))

    tables = {name: by_model[name][0] for name in BASELINES}
    print(f"\n| Mean | {' | '.join(scenes)} |\n|---|" + "--:|" * len(scenes))
    for name, table in tables.items():
        print(f"| {name} | {' | '.join(f'{mean:.2f}' for mean in table.mean(axis=0))} |")
    print("\nCopying the last frame, by step:", *by_model[BASELINES[-1]][1].round(2))
    for place in stats.rank(tables, aggregate="iqm", bounds=(0, 1)):
        print(f"{place.name} ranks {place.best} to {place.worst}.")


if __name__ == "__main__":
    main()
