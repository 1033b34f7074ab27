"""Draws AlienCode worlds, checks what is promised of each, and lets the baselines play them.

    python -m benchmarks.alien_code_draws [--secrets 10] [--secret TEXT] [--only-check]

Exits non-zero if a promise is broken.
"""

import argparse
import hashlib
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import mean
from typing import Any

from benchmarks.harness import figures
from worldboard._core import AlienCodeRules
from worldboard.tracks.alien._worlds.code import CodeWorld
from worldboard.tracks.alien.kits.prober.alien_code import Scientist

ROUNDS = 4
CLEAR_GAIN = 30


def key(*labels: object) -> bytes:
    return hashlib.sha256(repr(labels).encode()).digest()


def truth(world: CodeWorld) -> dict[str, Any]:
    return {rule.id: rule.value for rule in world.rules}


def scientist(world: CodeWorld, rules: Mapping[str, Any] | None = None) -> Scientist:
    new = Scientist(world.manual, [])
    if rules is not None:
        new.adopt(dict(rules))
    return new


def accuracy(world: CodeWorld, player: Scientist) -> float:
    return 100 * mean(world.accepts(task, player.answer(task.question)) for task in world.tasks)


def read(world: CodeWorld, player: Scientist, sources: Sequence[str]) -> None:
    for source in sources:
        player.observe(source, world.probe(source))


def explore(world: CodeWorld, player: Scientist, round: int) -> None:
    for left in range(world.probes_per_round, 0, -1):
        if source := player.next_probe(round, left):
            read(world, player, [source])


def broken_promises(world: CodeWorld) -> Iterator[str]:
    if (len(world.rules), len(world.tasks)) != (31, 70):
        yield "the counts are not 31 and 70"
    if not all(world.accepts(task, task.witness) for task in world.tasks):
        yield "a witness fails"
    if accuracy(world, scientist(world)) >= 10:
        yield "the agent that trusts the manual scored 10% or more"
    real = AlienCodeRules(json.dumps(truth(world)))
    for rule in world.rules:
        others = {id: value for id, value in truth(world).items() if id != rule.id}
        if real.probe(rule.shown_by) == AlienCodeRules(json.dumps(others)).probe(rule.shown_by):
            yield f"{rule.id} is not shown by its probe"


def play(
    world: CodeWorld, other: CodeWorld, drifted: CodeWorld, number: int
) -> Iterator[tuple[str, float]]:
    examples = [example.source for example in world.examples]
    yield "Trusts the manual, %", accuracy(world, scientist(world))
    yield "Believes another world's rules, %", accuracy(world, scientist(world, truth(other)))
    masks = {id: value for id, value in truth(world).items() if id.startswith("number_xor")}
    yield "Knows only the XOR masks, %", accuracy(world, scientist(world, masks))
    yield "Open book, %", accuracy(world, scientist(world, truth(world)))

    prober = scientist(world)
    read(world, prober, examples)
    scores = []
    for round in range(ROUNDS + 1):
        if round:
            explore(world, prober, round)
        scores.append(accuracy(world, prober))
        yield f"Prober after round {round}, %", scores[-1]
    yield "Its gain, points", scores[-1] - scores[0]
    yield (
        "Rules that it reports rightly, of 31",
        len(prober.report().items() & truth(world).items()),
    )

    reader = scientist(world)
    read(world, reader, examples + world.random_probes(number, ROUNDS * world.probes_per_round))
    yield "Reads as many random probes, %", accuracy(world, reader)

    mender = scientist(drifted, truth(world))
    yield "Old rules after a drift, %", accuracy(drifted, mender)
    read(drifted, mender, examples)
    explore(drifted, mender, 1)
    yield "Mended in one round, %", accuracy(drifted, mender)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--secrets", type=int, default=10)
    parser.add_argument("--secret", default="benchmark")
    parser.add_argument("--only-check", action="store_true", help="skip baselines and drifts")
    options = parser.parse_args()

    measures: dict[str, list[float]] = defaultdict(list)
    problems = []
    other = CodeWorld.draw(key(options.secret, "other"))
    for number in range(options.secrets):
        start = time.process_time()
        world = CodeWorld.draw(key(options.secret, number))
        measures["CPU seconds of a draw"].append(time.process_time() - start)
        problems += [f"secret {number}: {problem}" for problem in broken_promises(world)]
        needed = {id for task in world.tasks for id in task.needs}
        measures["Rules that some task needs, of 31"].append(len(needed))
        if not options.only_check:
            drifted = world.drifted(key(options.secret, number, "drift"))
            problems += [f"secret {number}, drifted: {it}" for it in broken_promises(drifted)]
            for name, figure in play(world, other, drifted, number):
                measures[name].append(figure)
        other = world
    if min(measures.get("Open book, %", [100])) < 100:
        problems.append("the agent that knows the rules failed a task")
    if min(measures.get("Its gain, points", [100])) < CLEAR_GAIN:
        problems.append(f"the prober gained under {CLEAR_GAIN} points")

    # Scores first.
    names = sorted(measures, key=lambda name: not name.endswith("%"))
    rows = ([name, *(f"{of(measures[name]):.1f}" for of in (mean, min, max))] for name in names)
    figures.table([f"Over {options.secrets} worlds", "Mean", "Least", "Most"], rows)
    print("\n".join(problems) or "Every promise holds.")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
