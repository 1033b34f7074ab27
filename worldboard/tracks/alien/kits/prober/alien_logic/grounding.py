"""Lists every step that stays within a task's bound."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from .catalogue import Clause
from .formulas import Binding, Formula, bind, fill, letters, parts
from .steps import Form


class Instance(NamedTuple):
    """Its formulas are numbers."""

    conclusion: int
    lines: tuple[int, ...]
    subproofs: tuple[tuple[int, int], ...]
    rule: str


@cache
def _plan(form: Form) -> list[tuple[Formula, bool]]:
    """The patterns, the largest first, each with whether its letters are bound by then."""
    plan, bound = [], set[str]()
    for pattern in sorted(dict.fromkeys(form.formulas), key=lambda it: -len(parts(it))):
        plan.append((pattern, letters(pattern) <= bound))
        bound |= letters(pattern)
    return plan


class Bound:
    def __init__(self, formulas: list[Formula], anchors: Collection[Formula]) -> None:
        self.formulas = formulas
        self.numbers = {formula: number for number, formula in enumerate(formulas)}
        self._anchors = {self.numbers[formula] for formula in anchors}
        self._by_connective: dict[str, list[Formula]] = {}
        for formula in formulas:
            self._by_connective.setdefault(formula[0], []).append(formula)

    def _bindings(self, form: Form) -> list[Binding]:
        bindings: list[Binding] = [{}]
        for pattern, is_bound in _plan(form):
            if is_bound:
                bindings = [it for it in bindings if fill(pattern, it) in self.numbers]
                continue
            is_letter = isinstance(pattern, str)
            fitting = self.formulas if is_letter else self._by_connective.get(pattern[0], ())
            bindings = [
                longer
                for binding in bindings
                for formula in fitting
                if bind(pattern, formula, longer := binding.copy())
            ]
        return bindings

    def instances(self, clause: Clause) -> list[Instance]:
        form, found = clause.form, []
        split = 1 + len(form.lines)
        for binding in filter(clause.allows, self._bindings(form)):
            numbers = [self.numbers[fill(pattern, binding)] for pattern in form.formulas]
            lines = tuple(numbers[1:split])
            if form.is_valid or self._anchors.issuperset(lines):
                subproofs = tuple(zip(numbers[split::2], numbers[split + 1 :: 2], strict=True))
                found.append(Instance(numbers[0], lines, subproofs, clause.rule))
        return found
