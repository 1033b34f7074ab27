"""Scores the baselines of video-arcade, and tricks that must not beat them.

python -m benchmarks.video_fairness [--secret TEXT] [--baselines]

On `dev` it also ranks the baselines on the `test` splits of two secrets. It fails if they lose
their order, or if a trick beats the baseline that it is made from.
"""

import argparse
import runpy
import sys
from collections.abc import Callable, Mapping

import numpy as np

from benchmarks.harness import figures
from worldboard import metrics, stats
from worldboard.tracks import Manifest
from worldboard.tracks.video import track
from worldboard.tracks.video._rollouts import Rollout
from worldboard.tracks.video._rules import Rules
from worldboard.tracks.video._storage import load_recording

Model = Callable[[Rollout], np.ndarray]

BASELINES = ("`action-aware`", "`action-blind`", "`copy-last-frame`")
SECRETS = (b"site0", b"site1")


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


def score_tables(
    secret: bytes | None, chosen: Mapping[str, Model]
) -> tuple[list[str], dict[str, np.ndarray]]:
    """The scenes of the ranked split, and each model's [runs, scenes]."""
    dataset = track.shipped[0].make(secret)
    first, last = Rules.model_validate(dataset.rules).ranked_steps
    manifest = Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
    split = manifest.ranked_split
    files = (dataset.files[dataset.episodes[at].files[0]] for at in manifest.positions(split))
    recordings = [load_recording(file).rollouts for file in files]
    scenes, tables = list(manifest.tasks(split)), {}
    for name, model in chosen.items():
        curves = np.array(
            [
                [metrics.ssim(model(each), each.truth, dynamic=True) for each in rollouts]
                for rollouts in recordings
            ]
        )
        scores = curves[..., first - 1 : last].mean(axis=(1, 2)).clip(0, 1)
        tables[name] = scores.reshape(len(scenes), -1).T
    return scenes, tables


def score(table: np.ndarray) -> stats.Estimate:
    return stats.estimate(table, "iqm", bounds=(0, 1))


def keep_their_order(tables: Mapping[str, np.ndarray]) -> bool:
    ranks = stats.rank({name: tables[name] for name in BASELINES}, "iqm", bounds=(0, 1))
    places = [(name, place, place) for place, name in enumerate(BASELINES, 1)]
    return [(each.name, each.best, each.worst) for each in ranks] == places


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secret", type=str.encode, help="Score the test split of this secret.")
    parser.add_argument("--baselines", action="store_true", help="Leave out the tricks.")
    options, everything = parser.parse_args(), models()
    baselines = {name: everything[name] for name in BASELINES}
    scenes, tables = score_tables(options.secret, baselines if options.baselines else everything)
    scores = {name: score(table) for name, table in tables.items()}
    figures.table(
        ["Prediction", "Score", "95% interval"],
        (
            [name, f"{it.value:.3f}", f"{it.low:.3f} to {it.high:.3f}"]
            for name, it in scores.items()
        ),
    )
    figures.table(
        ["Mean", *scenes],
        ([name, *(f"{mean:.2f}" for mean in tables[name].mean(axis=0))] for name in BASELINES),
    )
    hidden = []
    if not (options.secret or options.baselines):
        hidden = [score_tables(secret, baselines)[1] for secret in SECRETS]
    if not all(map(keep_their_order, (tables, *hidden))):
        sys.exit("The baselines' ranks are not separate, or not in their order.")
    if hidden:
        leads = (score(it[BASELINES[0]]).value - score(it[BASELINES[1]]).value for it in hidden)
        figures.say(
            f"The baselines keep this order, with separate ranks, on the `test` splits of "
            f"{len(hidden)} secrets too. "
            f"There {BASELINES[0]} leads by {figures.span(leads, '.2f')}."
        )
    for name in tables.keys() - {"The truth", *BASELINES}:
        source = next(filter(name.startswith, BASELINES), BASELINES[-1])
        if scores[name].value >= scores[source].value:
            sys.exit(f"{name} does as well as {source}.")


if __name__ == "__main__":
    main()
