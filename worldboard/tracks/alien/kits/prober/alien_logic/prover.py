"""Derives all that a task's bound allows, and writes the proof if the goal is among it.

A context is a list of open assumptions. Among N formulas, context (a, b) is bit a + N * b of its
depth's integers, so that one `and` applies a step in every context of a depth.
"""

from dataclasses import dataclass, field

from .catalogue import Clause
from .formulas import FALSE, Formula, parts_and_negations
from .grounding import Bound, Instance
from .writing import Page


def prove(clauses: list[Clause], premises: list[Formula], goal: Formula, depth: int) -> str | None:
    formulas = list(dict.fromkeys([*parts_and_negations([*premises, goal]), FALSE]))
    bound = Bound(formulas, parts_and_negations(premises))
    given, wanted = [bound.numbers[it] for it in premises], bound.numbers[goal]
    search = Search(clauses, bound, depth)
    return Writer(search, given).proof_of(wanted) if search.reaches(given, wanted) else None


class Search:
    def __init__(self, clauses: list[Clause], bound: Bound, max_depth: int) -> None:
        self.formulas = bound.formulas
        self.count = len(bound.formulas)
        self.events: list[list[tuple[int, int, Instance]]] = [[] for _ in bound.formulas]
        """By formula and in order: a depth, the contexts in which it was new, and the step."""
        self._derived = [[0] * self.count for _ in range(max_depth + 1)]
        self._plain: dict[bool, list[Instance]] = {False: [], True: []}
        self._discharging: dict[bool, list[Instance]] = {False: [], True: []}
        for clause in clauses:
            lists = self._discharging if clause.form.subproofs else self._plain
            instances = bound.instances(clause)
            for is_inside in filter(clause.allows_place, lists):
                lists[is_inside] += instances

    def reaches(self, premises: list[int], goal: int) -> bool:
        for premise in premises:
            self._derived[0][premise] = 1
        depth = 0
        # Goes a level deeper only when nothing else is left, which keeps proofs short.
        while depth < len(self._derived):
            if depth:
                self._inherit(depth)
            while self._apply(self._plain[depth > 0], depth):
                pass
            if self._derived[0][goal]:
                return True
            is_new = depth > 0 and self._apply(self._discharging[depth > 1], depth - 1)
            depth += -1 if is_new else 1
        return False

    def _inherit(self, depth: int) -> None:
        width = self.count ** (depth - 1)
        copies = sum(1 << width * assumption for assumption in range(self.count))
        for formula, outer in enumerate(self._derived[depth - 1]):
            assumed = ((1 << width) - 1) << width * formula
            self._derived[depth][formula] |= outer * copies | assumed

    def _apply(self, instances: list[Instance], depth: int) -> bool:
        derived, width, is_new = self._derived[depth], self.count**depth, False
        everywhere = (1 << width) - 1
        for instance in instances:
            conclusion, lines, subproofs, _ = instance
            contexts = everywhere ^ derived[conclusion]
            for line in lines:
                contexts &= derived[line]
            for first, last in subproofs:
                contexts &= self._derived[depth + 1][last] >> width * first
            if contexts:
                derived[conclusion] |= contexts
                self.events[conclusion].append((depth, contexts, instance))
                is_new = True
        return is_new


@dataclass
class Level:
    context: int
    """Its bit."""
    order: list[int] = field(default_factory=list)
    """Its lines, with those of its subproofs."""
    lines: dict[int, int] = field(default_factory=dict)
    """Its own, by formula."""


class Writer:
    def __init__(self, search: Search, premises: list[int]) -> None:
        self._search, self._page, self._top = search, Page(), Level(0)
        for premise in premises:
            self._write(self._top, premise, "premise", [], [])

    def proof_of(self, goal: int) -> str:
        self._end_with([self._top], goal)
        return self._page.text(self._top.order)

    def _write(
        self, level: Level, formula: int, reason: str, lines: list[int], ends: list[tuple[int, int]]
    ) -> int:
        index = self._page.write(self._search.formulas[formula], reason, lines, ends)
        level.order.append(index)
        level.lines[formula] = index
        return index

    def _derive(self, levels: list[Level], formula: int) -> int:
        for level in levels:
            if formula in level.lines:
                return level.lines[formula]
        depth, instance = next(
            (depth, instance)
            for depth, contexts, instance in self._search.events[formula]
            if depth < len(levels) and contexts >> levels[depth].context & 1
        )
        levels, home = levels[: depth + 1], levels[depth]
        lines, ends = [self._derive(levels, line) for line in instance.lines], []
        for first, last in instance.subproofs:
            inner = Level(home.context + first * self._search.count**depth)
            start = self._write(inner, first, "assume", [], [])
            ends.append((start, self._end_with([*levels, inner], last)))
            home.order += inner.order
        return self._write(home, formula, instance.rule, lines, ends)

    def _end_with(self, levels: list[Level], formula: int) -> int:
        index = self._derive(levels, formula)
        is_last = levels[-1].order[-1] == index
        return index if is_last else self._write(levels[-1], formula, "Reit", [index], [])
