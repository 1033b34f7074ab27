"""The places where the manual can be wrong, and how likely each answer is beforehand."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from .formulas import Binding, shape
from .steps import Form, Step

# About how often a draw bars a step, makes it give something else, or adds one to a rule.
BARRED, ALTERED, ALLOWED = 0.35, 0.2, 0.45
OUTSIDE, INSIDE = "only outside subproofs", "only inside a subproof"
ON_A_LETTER = (
    "only if {} is an atom",
    "unless {} is an atom",
    "unless {} is a negation",
    "unless {} is binary",
)


@dataclass(frozen=True)
class Clause:
    rule: str
    form: Form
    condition: str = "always"

    def allows_place(self, is_inside: bool) -> bool:
        return self.condition not in ("never", OUTSIDE if is_inside else INSIDE)

    def allows(self, binding: Binding) -> bool:
        subject, _, named = self.condition.partition(" is ")
        return not named or (shape(binding[subject[-1]]) == named) == subject.startswith("only")


@dataclass(frozen=True)
class Option:
    value: str
    """As a report names it."""
    clause: Clause | None
    prior: float


@dataclass(eq=False)
class Place:
    id: str
    rule: str
    is_basic: bool
    step: Form | None
    """The manual's. None where a rule may accept one more."""
    others: dict[str, Form] = field(default_factory=dict)
    options: list[Option] = field(default_factory=list)
    """The manual's is first."""

    def list_options(self) -> None:
        share = (ALTERED if self.step else ALLOWED) / max(1, len(self.others))
        changes = [Option(it, Clause(self.rule, form), share) for it, form in self.others.items()]
        if step := self.step:
            named = [letter for letter in "AB" if letter in step.letters]
            bars = {"never": 3, OUTSIDE: 2, INSIDE: 1}
            bars |= {text.format(letter): 1 for letter in named for text in ON_A_LETTER}
            for bar, weight in bars.items():
                prior = BARRED * weight / sum(bars.values())
                changes.append(Option(bar, Clause(self.rule, step, bar), prior))
        rest = 1 - sum(option.prior for option in changes)
        clause = Clause(self.rule, step) if step else None
        self.options = [Option("always" if step else "none", clause, rest), *changes]

    def accepting(self, step: Step) -> frozenset[int]:
        """The options under which this place accepts `step`."""
        forms = [self.step, *self.others.values()]
        bindings = {id(form): list(form.bindings(step.form)) for form in forms if form}
        return frozenset(
            index
            for index, option in enumerate(self.options)
            if (clause := option.clause)
            and any(map(clause.allows, bindings[id(clause.form)]))
            and clause.allows_place(step.is_inside)
            and (step.is_anchored or clause.form.is_valid)
        )


@cache
def places_by_rule() -> dict[str, list[Place]]:
    """By the rule's name in lower case."""
    rules: dict[str, list[Place]] = {}
    for line in Path(__file__).with_name("catalogue.txt").read_text().splitlines():
        word, _, text = line.strip().partition(" ")
        if word in ("basic", "derived"):
            name, is_basic = text.split(":")[0], word == "basic"
            places = rules[name.lower()] = []
        elif word == "step":
            places.append(Place(f"{name}.{len(places) + 1}", name, is_basic, Form.parse(text)))
            cited = text.split("|-")[0]
        elif word == "gives":
            places[-1].others[f"gives {text}"] = Form.parse(f"{cited}|- {text}")
        elif word == "also":
            if places[-1].step:
                places.append(Place(f"{name}.extra", name, is_basic, None))
            places[-1].others[text] = Form.parse(text)
    for places in rules.values():
        if sum(place.step is not None for place in places) == 1:
            places[0].id = places[0].rule
        for place in places:
            place.list_options()
    return rules


def all_places() -> list[Place]:
    return [place for places in places_by_rule().values() for place in places]
