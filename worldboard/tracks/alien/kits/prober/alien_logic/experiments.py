"""Chooses the steps whose verdicts are hardest to foresee, and writes them as a probe."""

from functools import cache
from itertools import product

from .beliefs import Beliefs
from .catalogue import Place, all_places
from .formulas import Binding, Formula
from .steps import Step
from .writing import Page

STEPS_PER_PROBE = 6
Trial = tuple[Place, Step]


def _shapes(letter: str) -> list[Formula]:
    atom = letter.lower()
    return [atom, ("~", atom), ("&", atom, "e")]


@cache
def _trials(place: Place) -> list[Step]:
    rule = place.rule.lower()
    atoms: Binding = {letter: letter.lower() for letter in "ABCD"}
    steps = [Step(rule, form.filled(atoms), False) for form in place.others.values()]
    if place.step:
        for is_inside, a, b in product((False, True), _shapes("A"), _shapes("B")):
            steps.append(Step(rule, place.step.filled(atoms | {"A": a, "B": b}), is_inside))
    return list(dict.fromkeys(steps))


def next_probe(beliefs: Beliefs) -> str | None:
    """None once no verdict is in doubt."""
    doubts = {}
    for place in all_places():
        for step in _trials(place):
            chance = beliefs.chance_of_acceptance(step)
            if (doubt := round(chance * (1 - chance), 9)) > 0:
                # A basic rule is in most proofs.
                doubts[place, step] = doubt * (2 if place.is_basic else 1)
    ranked = sorted(doubts, key=lambda trial: -doubts[trial])
    outside = _one_per_place([it for it in ranked if not it[1].is_inside])[:STEPS_PER_PROBE]
    # Discharging the subproof takes a step.
    mixed = _one_per_place(ranked)[: STEPS_PER_PROBE - 1]
    best = max(outside, mixed, key=lambda trials: sum(doubts[trial] for trial in trials))
    return _write(best) if best else None


def _one_per_place(ranked: list[Trial]) -> list[Trial]:
    firsts: dict[Place, Step] = {}
    for place, step in ranked:
        firsts.setdefault(place, step)
    return list(firsts.items())


def _write(trials: list[Trial]) -> str:
    page = Page()
    cited = [it for _, step in trials for it in step.form.lines]
    cited += [last for _, step in trials for _, last in step.form.subproofs]
    premises = {formula: page.write(formula, "premise") for formula in dict.fromkeys(cited)}

    def take(place: Place, step: Step) -> int:
        subproofs = [
            (page.write(first, "assume"), page.write(last, "Reit", [premises[last]]))
            for first, last in step.form.subproofs
        ]
        lines = [premises[line] for line in step.form.lines]
        return page.write(step.form.conclusion, place.rule, lines, subproofs)

    for place, step in trials:
        if not step.is_inside:
            take(place, step)
    if inside := [trial for trial in trials if trial[1].is_inside]:
        first = page.write("h", "assume")
        *_, last = [take(place, step) for place, step in inside]
        page.write(("->", "h", inside[-1][1].form.conclusion), "ImpI", [], [(first, last)])
    return page.text(range(len(page)))
