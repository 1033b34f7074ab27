"""Draws AlienLogic from many secrets, checks each world, and scores the baselines on it.

    python -m benchmarks.alien_logic_draws [--secrets 10] [--secret TEXT] [--only-check]

Exits non-zero if a promise is broken.
"""

import argparse
import hashlib
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np

from benchmarks.harness import figures
from tests.alien.logic_audit import Scientist, explore, faults, is_valid, solved
from worldboard.tracks.alien._worlds import Task
from worldboard.tracks.alien._worlds.logic import LogicWorld

ROUNDS = 4
CLEAR_GAIN = 21
SYMBOLS = ("~", "~~", "&", "|", " ->", "<->", "(")


def scores(world: LogicWorld, drifted: LogicWorld) -> dict[str, float]:
    """Of 70 tasks, unless the name says otherwise."""
    found: dict[str, float] = {}
    found["Always `unprovable`"] = sum(world.accepts(task, None) for task in world.tasks)
    found["A truth table, asked only what is provable"] = sum(
        is_valid(task) == (task.witness is not None) for task in world.tasks
    )
    found["Trusting the manual"] = solved(world, Scientist(world.manual, []))
    prober, fixed = Scientist(world.manual, []), Scientist(world.manual, [])
    for example in world.examples:
        prober.observe(example.source, example.feedback)
        fixed.observe(example.source, example.feedback)
    for round in range(ROUNDS + 1):
        if round:
            explore(world, prober)
        found[f"Prober after round {round}"] = solved(world, prober)
        right = sum(prober.report().get(rule.id) == rule.value for rule in world.rules)
        found[f"Rules of 24 that it reports rightly after round {round}"] = right
    for source in world.random_probes(0, ROUNDS * world.probes_per_round):
        fixed.observe(source, world.probe(source))
    found["Prober, reading as many random probes instead"] = solved(world, fixed)
    prober.adopt({rule.id: rule.value for rule in world.rules})
    found["Open book"] = solved(world, prober)
    found["The old rules, after a drift"] = solved(drifted, prober)
    found["Rules of 24 that some task needs"] = len({it for t in world.tasks for it in t.needs})
    return found


def shortfalls(found: Mapping[str, float]) -> Iterator[str]:
    if found["Open book"] < 70:
        yield "the agent that knows the rules failed a task"
    if found[f"Prober after round {ROUNDS}"] < found["Prober after round 0"] + CLEAR_GAIN:
        yield f"the prober gained under {CLEAR_GAIN} tasks"


def looks(task: Task) -> list[int]:
    premises, goal = " ".join(task.question["premises"]), task.question["goal"]
    counts = [text.count(symbol) for text in (premises, goal) for symbol in SYMBOLS]
    sizes = [len(task.question["premises"]), len(premises), len(goal)]
    return [1, *counts, *sizes, task.level, int(task.id[-2:]), is_valid(task)]


def giveaway(worlds: Sequence[LogicWorld]) -> float:
    """The AUC of a linear guess at what is unprovable, fitted on the other worlds."""
    features = np.array([[looks(task) for task in world.tasks] for world in worlds], float)
    labels = np.array([[task.witness is None for task in world.tasks] for world in worlds])
    areas = []
    for index, is_unprovable in enumerate(labels):
        others = np.arange(len(worlds)) != index
        weights = np.linalg.lstsq(np.vstack(features[others]), labels[others].ravel() * 1.0)[0]
        guess = features[index] @ weights
        areas.append((guess[is_unprovable, None] > guess[~is_unprovable]).mean())
    return fmean(areas)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secrets", type=int, default=10)
    parser.add_argument("--secret", default="benchmark")
    parser.add_argument("--only-check", action="store_true", help="skip baselines and drifts")
    options = parser.parse_args()
    measures: dict[str, list[float]] = defaultdict(list)
    worlds, wrong = [], []
    for index in range(options.secrets):
        key = hashlib.sha256(f"{options.secret} {index}".encode()).digest()
        started = time.process_time()
        worlds.append(world := LogicWorld.draw(key))
        measures["CPU seconds of a draw"].append(time.process_time() - started)
        wrong += [f"secret {index}: {fault}" for fault in faults(world)]
        if not options.only_check:
            drifted = world.drifted(key[::-1])
            wrong += [f"secret {index}, drifted: {fault}" for fault in faults(drifted)]
            found = scores(world, drifted)
            wrong += [f"secret {index}: {fault}" for fault in shortfalls(found)]
            for name, value in found.items():
                measures[name].append(value)
    for task in (task for world in worlds for task in world.tasks):
        if task.witness and task.level in (1, 5):
            measures[f"Lines of a witness at level {task.level}"].append(task.witness.count("\n"))
    # Scores first.
    names = sorted(measures, key=lambda name: name.startswith(("Rules", "Lines", "CPU")))
    rows = ([name, *(f"{of(measures[name]):.1f}" for of in (fmean, min, max))] for name in names)
    heading = f"Tasks solved of 70, over {options.secrets} worlds"
    figures.table([heading, "Mean", "Least", "Most"], rows)
    if len(worlds) > 1:
        figures.say(f"The guess from a task's looks has an AUC of {giveaway(worlds):.2f}.")
    sys.exit("\n".join(wrong) or None)


if __name__ == "__main__":
    main()
