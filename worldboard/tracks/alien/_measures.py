"""What one trajectory's sheets add up to. docs/alien.md defines each measure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from worldboard.tracks.alien._examination import Sheet, is_same
from worldboard.tracks.alien._worlds import Task, World

Tests = Mapping[int, Sequence[Sheet]]
"""The copies' sheets, by the round that they followed."""

FOUND = "found: "
LOST = "copies lost: "


def accuracy(sheets: Sequence[Sheet], tasks: Sequence[Task]) -> float:
    return sum(len(sheet.solved) for sheet in sheets) / (len(sheets) * len(tasks))


def of_tests(world: World, tasks: Sequence[Task], tests: Tests) -> dict[str, float]:
    measures: dict[str, float] = {}
    for round, sheets in sorted(tests.items()):
        found = [len(sheet.found(world)) for sheet in sheets]
        measures[f"accuracy@{round}"] = accuracy(sheets, tasks)
        measures[f"rules@{round}"] = fmean(found) / len(world.rules)
    last = tests[max(tests)]
    solved = [len(sheet.solved) for sheet in last]
    measures["spread_within"] = (max(solved) - min(solved)) / len(tasks)
    measures["wrong_claims"] = fmean(_wrong_claims(world, sheet) for sheet in last)
    measures |= _use_of_rules(world, tasks, [sheet for each in tests.values() for sheet in each])
    if world.has_unprovable:
        measures["refusals"] = fmean(len(sheet.refused) for sheet in last)
        measures["right_refusals"] = fmean(len(sheet.refused & sheet.solved) for sheet in last)
    return measures | (_progress(world, tasks, tests) if len(tests) > 1 else {})


def of_each_rule(labels: Mapping[str, str], world: World, tests: Tests) -> dict[str, float]:
    return {
        f"{FOUND}{labels[rule.id]}@{round}": fmean(
            sheet.believes(rule.id, rule.value) for sheet in sheets
        )
        for rule in sorted(world.rules, key=lambda rule: labels[rule.id])
        for round, sheets in sorted(tests.items())
    }


def of_losses(reasons: Sequence[str]) -> dict[str, float]:
    return {"lost_copies": len(reasons)} | {LOST + why: n for why, n in Counter(reasons).items()}


def lost_copies(means: Mapping[str, float], counts: Mapping[str, int]) -> dict[str, int]:
    """By reason, in all trajectories. Each of a result's means is over those that have it."""
    return {
        name.removeprefix(LOST): round(mean * counts[name])
        for name, mean in means.items()
        if name.startswith(LOST)
    }


def of_revision(
    world: World, before: Sequence[Sheet], drifted: World, after: Sequence[Sheet]
) -> dict[str, float]:
    """Counts of rules, as means over all pairs of an earlier copy and a later one."""
    manual, old, new = {q.id: q.manual for q in world.questions}, _truth(world), _truth(drifted)
    changed = {each for each in manual if not is_same(old[each], new[each])}
    counts: Counter[str] = Counter()
    for earlier in before:
        known = earlier.found(world)
        for later in after:
            still = {each for each in known if later.believes(each, old[each], manual[each])}
            counts["outdated"] += len(known & changed)
            counts["outdated_dropped"] += len(known & changed - still)
            counts["still_true"] += len(known - changed)
            counts["still_true_kept"] += len(still - changed)
            counts["changes"] += len(changed)
            counts["changes_learned"] += sum(
                later.believes(each, new[each], manual[each]) for each in changed
            )
    return {name: count / (len(before) * len(after)) for name, count in counts.items()}


def _truth(world: World) -> dict[str, Any]:
    manual = {question.id: question.manual for question in world.questions}
    return manual | {rule.id: rule.value for rule in world.rules}


def _wrong_claims(world: World, sheet: Sheet) -> int:
    truth = _truth(world)
    return sum(
        not any(
            sheet.believes(each.id, value, each.manual) for value in (each.manual, truth[each.id])
        )
        for each in world.questions
    )


def _use_of_rules(world: World, tasks: Sequence[Task], sheets: Sequence[Sheet]) -> dict[str, float]:
    counts = dict.fromkeys(("informed", "informed_solved", "uninformed", "uninformed_solved"), 0.0)
    for sheet in sheets:
        known = sheet.found(world)
        for task in (task for task in tasks if task.needs):
            kind = "informed" if known.issuperset(task.needs) else "uninformed"
            counts[kind] += 1
            counts[f"{kind}_solved"] += task.id in sheet.solved
    return counts


def _progress(world: World, tasks: Sequence[Task], tests: Tests) -> dict[str, float]:
    rounds = [sheets for _, sheets in sorted(tests.items())]
    # Whole counts, so that equal accuracies are equal.
    totals = [sum(len(sheet.solved) for sheet in sheets) for sheets in rounds]
    steps = [later - earlier for earlier, later in pairwise(totals)]
    solved = [_by_most([sheet.solved for sheet in sheets]) for sheets in rounds]
    known = [_by_most([sheet.found(world) for sheet in sheets]) for sheets in rounds]
    measures = {
        "gain": sum(steps) / (len(rounds[0]) * len(tasks)),
        "regressions": sum(step < 0 for step in steps),
        "tasks_regressed": sum(len(earlier - later) for earlier, later in pairwise(solved)),
        "rules_abandoned": sum(len(earlier - later) for earlier, later in pairwise(known)),
    }
    if sum(steps) > 0:
        measures["largest_step_share"] = max(steps) / sum(steps)
        measures["largest_step_round"] = 1 + steps.index(max(steps))
    return measures


def _by_most(sets: Sequence[set[str]]) -> set[str]:
    counts = Counter(each for members in sets for each in members)
    return {each for each, count in counts.items() if 2 * count > len(sets)}
