"""What every AlienLogic world must be, and how the prober fares in one."""

import itertools
import re
from collections.abc import Iterator
from functools import cache

from worldboard import _core
from worldboard.tracks.alien._worlds import Task
from worldboard.tracks.alien._worlds.logic import LogicWorld
from worldboard.tracks.alien.kits.prober.alien_logic import Scientist
from worldboard.tracks.alien.kits.prober.alien_logic.formulas import holds, parse

__all__ = ["Scientist", "drawn", "explore", "faults", "is_valid", "solved"]


@cache
def drawn() -> LogicWorld:
    return LogicWorld.draw(bytes(range(32)))


def is_valid(task: Task) -> bool:
    """By truth table."""
    texts = [*task.question["premises"], task.question["goal"]]
    *premises, goal = map(parse, texts)
    atoms = set(re.findall("[a-z]", " ".join(texts)))
    rows = map(set, itertools.product(*((atom, "") for atom in atoms)))
    return all(holds(goal, row) for row in rows if all(holds(it, row) for it in premises))


def faults(world: LogicWorld) -> Iterator[str]:
    changes = {rule.id: rule.value for rule in world.rules}
    unprovable = [task for task in world.tasks if task.witness is None]
    if (counts := (len(changes), len(world.tasks), len(unprovable))) != (24, 70, 23):
        yield f"the counts are {counts}"
    if {rule.kind for rule in world.rules} != {"barred", "allowed", "altered"}:
        yield "a kind of change is missing"
    for rule in world.rules:
        others = {place: value for place, value in changes.items() if place != rule.id}
        without = _core.AlienLogicSystem.with_changes(others)
        if without.refused_lines(rule.shown_by) == world.probe(rule.shown_by)["refused"]:
            yield f"{rule.id} is not shown by its probe"
    for task in world.tasks:
        if not world.accepts(task, task.witness):
            yield f"the oracle fails {task.id}"
        if world.is_certified(task) != (task.witness is None):
            yield f"{task.id} must have either a witness or a certificate"
        if not changes.keys() >= set(task.needs) or (task.witness and not task.needs):
            yield f"{task.id} needs {task.needs}"


def explore(world: LogicWorld, scientist: Scientist) -> list[str]:
    """One round. Returns the probes."""
    probes = []
    for left in range(world.probes_per_round, 0, -1):
        if (source := scientist.next_probe(1, left)) is None:
            break
        scientist.observe(source, world.probe(source))
        probes.append(source)
    return probes


def solved(world: LogicWorld, scientist: Scientist) -> int:
    return sum(world.accepts(task, scientist.answer(task.question)) for task in world.tasks)
