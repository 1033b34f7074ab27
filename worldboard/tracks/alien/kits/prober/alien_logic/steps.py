"""Steps: their patterns, and those that a proof takes."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product

from .formulas import Binding, Formula, bind, fill, holds, letters, parse, read, tokens

_FENCE = re.compile(r"\ufeff?```+ ?[\w+-]*")


@dataclass(frozen=True)
class Form:
    """What a step cites and what it gives. A subproof is its assumption and its last line."""

    lines: tuple[Formula, ...]
    subproofs: tuple[tuple[Formula, Formula], ...]
    conclusion: Formula

    @classmethod
    def parse(cls, text: str) -> "Form":
        cited, conclusion = text.split("|-")
        items = [item.strip(" []") for item in cited.split(",") if item.strip()]
        ends = [item.split("...") for item in items if "..." in item]
        return cls(
            tuple(parse(item) for item in items if "..." not in item),
            tuple((parse(first), parse(last)) for first, last in ends),
            parse(conclusion),
        )

    @cached_property
    def formulas(self) -> tuple[Formula, ...]:
        return (self.conclusion, *self.lines, *(end for ends in self.subproofs for end in ends))

    @cached_property
    def letters(self) -> list[str]:
        return sorted(set().union(*map(letters, self.formulas)))

    @cached_property
    def is_valid(self) -> bool:
        cited = [*self.lines, *(("->", *ends) for ends in self.subproofs)]
        rows = map(set, product(*((letter, "") for letter in self.letters)))
        return all(holds(self.conclusion, r) for r in rows if all(holds(it, r) for it in cited))

    def filled(self, binding: Binding) -> "Form":
        return Form(
            tuple(fill(line, binding) for line in self.lines),
            tuple((fill(first, binding), fill(last, binding)) for first, last in self.subproofs),
            fill(self.conclusion, binding),
        )

    def bindings(self, step: "Form") -> Iterator[Binding]:
        """Each way in which `step` has this form, with its citations in any order."""
        if (len(step.lines), len(step.subproofs)) != (len(self.lines), len(self.subproofs)):
            return
        for lines, subproofs in product(permutations(step.lines), permutations(step.subproofs)):
            binding: Binding = {}
            pairs = zip(
                self.formulas, Form(lines, subproofs, step.conclusion).formulas, strict=True
            )
            if all(bind(pattern, formula, binding) for pattern, formula in pairs):
                yield binding


@dataclass(frozen=True)
class Step:
    rule: str
    """In lower case."""
    form: Form
    is_inside: bool
    is_anchored: bool = True
    """Whether it cites only what an invalid step may."""


@dataclass(frozen=True)
class Line:
    formula: Formula
    reason: str
    lines: list[int]
    subproofs: list[tuple[int, int]]


def read_lines(source: str) -> list[Line]:
    """Of a proof with no prose around it, which the world has read without an error."""
    texts = (text.split("#")[0] for text in source.replace("\r", "\n").split("\n"))
    rests = (tokens(text) for text in texts if not _FENCE.fullmatch(text.strip()))
    return [_read_line(rest) for rest in rests if rest]


def _read_line(rest: list[str]) -> Line:
    _skip(rest, ("|", "("))
    rest.pop()
    _skip(rest, ("|", ")"))
    formula = read(rest)
    _skip(rest, ("(", "-", "by"))
    line = Line(formula, rest.pop().lower(), [], [])
    while rest:
        if (token := rest.pop()) == "-":
            line.subproofs.append((line.lines.pop(), int(rest.pop())))
        elif token.isdigit():
            line.lines.append(int(token))
    return line


def _skip(rest: list[str], unwanted: Collection[str]) -> None:
    while rest[-1] in unwanted:
        rest.pop()


def steps_of(lines: list[Line], anchors: Collection[Formula]) -> dict[int, Step]:
    """By line number."""
    formula = {number: line.formula for number, line in enumerate(lines, 1)}
    ranges = [ends for line in lines for ends in line.subproofs]
    steps = {}
    for number, line in enumerate(lines, 1):
        cited = tuple(formula[it] for it in line.lines)
        subproofs = tuple((formula[first], formula[last]) for first, last in line.subproofs)
        steps[number] = Step(
            line.reason,
            Form(cited, subproofs, line.formula),
            is_inside=any(first <= number <= last for first, last in ranges),
            is_anchored=all(it in anchors for it in cited),
        )
    return steps
