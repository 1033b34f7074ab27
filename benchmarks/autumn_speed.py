"""Steps a second of the Autumn engine, each step with its frame, on one core.

    python -m benchmarks.autumn_speed [--programs DIR | --own] [--reference DIR]

Both engines play the same actions from the same seeds, timed in CPU seconds. Loading a program
is not timed. With a reference, the programs are its examples, and every frame of the two is also
compared. Last come batches on all cores, by the wall clock.
"""

import argparse
import random
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import gymnasium

from benchmarks.harness import figures
from benchmarks.harness.autumn_reference import Reference, random_actions
from benchmarks.harness.peers import AUTUMN_CPP
from benchmarks.harness.timing import WALL, best_of
from worldboard.autumn import World, rollout_many
from worldboard.gym import AutumnEnv, AutumnVectorEnv
from worldboard.tracks.worldtest._catalogue import our_worlds

BROKEN = ("mobileMagnet", "sokoban", "sokoban_ii")
"""The reference's examples that it cannot play itself."""
SEEDS = (1, 7, 42)
STEPS = 150
BATCH = 256


@dataclass(frozen=True)
class Run:
    source: str
    seed: int
    actions: list[str]


def random_runs(source: str, steps: int) -> list[Run]:
    size = World(source).size
    return [Run(source, seed, random_actions(random.Random(seed), size, steps)) for seed in SEEDS]


def sources_in(folder: Path | None) -> dict[str, str]:
    if folder is None:
        return {world.name: world.source for world in our_worlds()}
    programs = [path for path in sorted(folder.glob("*.sexp")) if path.stem not in BROKEN]
    if not programs:
        sys.exit(f"{folder} holds no .sexp files. Give another folder with --programs.")
    return {program.stem: program.read_text(encoding="utf-8") for program in programs}


def our_speed(runs: list[Run], seconds: float) -> float:
    starts = [World(run.source, run.seed) for run in runs]
    starts[0].rollout([])  # Imports numpy.
    steps, began = 0, time.process_time()
    while (spent := time.process_time() - began) < seconds or not steps:
        for start, run in zip(starts, runs, strict=True):
            steps += len(start.clone().rollout(run.actions))
    return steps / spent


def reference_speed(reference: Reference, runs: list[Run]) -> tuple[float, int]:
    """Steps a second, and the number of frames that differ from ours."""
    spent, differing = 0.0, 0
    for run in runs:
        theirs, ours = reference.start(run.source, run.seed), World(run.source, run.seed)
        for action in run.actions:
            began = time.process_time()
            theirs.step(action)
            spent += time.process_time() - began
            ours.step(action)
            differing += theirs.render() != ours.render()
    return sum(len(run.actions) for run in runs) / spent, differing


def batch_seconds(runs: list[Run], threads: int | None) -> float:
    starts, plans = [World(run.source, run.seed) for run in runs], [run.actions for run in runs]
    return best_of(
        5, lambda: rollout_many([each.clone() for each in starts], plans, threads=threads), WALL
    )


def vector_seconds(envs: gymnasium.vector.VectorEnv, steps: int) -> float:
    envs.reset(seed=0)
    envs.action_space.seed(0)
    batches = [envs.action_space.sample() for _ in range(steps)]
    return best_of(5, lambda: sum(len(envs.step(actions)[0]) for actions in batches), WALL)


def report_batches(runs: list[Run], steps: int) -> None:
    alone, together = batch_seconds(runs, 1), batch_seconds(runs, None)
    ours = vector_seconds(AutumnVectorEnv("embers", BATCH), steps)
    one_by_one = gymnasium.vector.SyncVectorEnv([lambda: AutumnEnv("embers")] * BATCH)
    figures.say(
        f"`rollout_many` is {alone / together:.1f} times as fast on all cores as on one. "
        f"`AutumnVectorEnv` of {BATCH} worlds takes {BATCH * steps / ours:,.0f} steps a second, "
        f"{vector_seconds(one_by_one, steps) / ours:.1f} times `SyncVectorEnv`."
    )


def report_engines(ours: dict[str, float], theirs: dict[str, float]) -> None:
    speed = statistics.geometric_mean(ours.values())
    sentence = f"On {len(ours)} programs, `rollout` takes {speed:,.0f} steps a second"
    if not theirs:
        figures.say(f"{sentence}, each with its frame (the geometric mean).")
        return
    ratios = {name: ours[name] / theirs[name] for name in ours}
    ratio = statistics.geometric_mean(ratios.values())
    least, most = (end(ratios, key=ratios.__getitem__) for end in (min, max))
    figures.say(
        f"{sentence}, each with its frame, and the reference {speed / ratio:,.0f}: a ratio of "
        f"**{ratio:,.0f}** (geometric means). The ratio is lowest on `{least}` "
        f"({ratios[least]:,.0f}) and highest on `{most}` ({ratios[most]:,.0f})."
    )
    figures.headline(
        "The Autumn engine", f"{ratio:,.0f} times as fast as Autumn.cpp, with every frame equal"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--programs", type=Path, help="folder of .sexp files")
    parser.add_argument("--own", action="store_true", help="use our worlds in any case")
    AUTUMN_CPP.add_option(parser)
    parser.add_argument("--seconds", type=float, default=0.3, help="time on each program")
    parser.add_argument("--steps", type=int, default=STEPS, help="of each run")
    options = parser.parse_args()
    reference = Reference(options.reference) if options.reference else None
    folder = options.programs or (reference and reference.examples)
    sources = sources_in(None if options.own else folder)
    programs = {name: random_runs(source, options.steps) for name, source in sources.items()}

    ours, theirs = {}, {}
    for name, runs in programs.items():
        ours[name] = our_speed(runs, options.seconds)
        if reference:
            theirs[name], differing = reference_speed(reference, runs)
            if differing:
                sys.exit(f"{differing} frames of {name} differ from the reference's.")
        speeds = (f"{each[name]:>14,.0f}" for each in (ours, theirs) if each)
        print(f"{name:<24}", *speeds, "steps/s", flush=True)
    report_engines(ours, theirs)
    report_batches([run for runs in programs.values() for run in runs] * 4, options.steps)


if __name__ == "__main__":
    main()
