"""Keeps, for each rule, the values that no fact has ruled out."""

from collections.abc import Iterable, Mapping

from .catalogue import RULES, Setting
from .evidence import Fact
from .interpreter import Hypothesis, Undecided, predict
from .primitives import Unpredictable

_MOST_BRANCHES = 700


class Beliefs:
    def __init__(self, adopted: Mapping[str, Setting] | None = None) -> None:
        self.possible = {
            id: rule.values if adopted is None else (adopted.get(id, rule.manual),)
            for id, rule in RULES.items()
        }
        """The first value of each is the one believed."""
        self._unconfirmed = set(RULES)
        self._unfinished: list[tuple[Fact, set[str]]] = []
        """Facts that may say more once more is known, with the rules that they wait for."""

    def believed(self) -> dict[str, Setting]:
        return {id: values[0] for id, values in self.possible.items()}

    def learn(self, fact: Fact) -> None:
        consulted: set[str] = set()
        explanations = _explain(fact, self.possible, consulted)
        if explanations == []:
            self._revise(fact, consulted)
            explanations = _explain(fact, self.possible, consulted)
        elif explanations:
            # That one primitive exists says little of the others.
            self._unconfirmed -= {id for id in consulted if RULES[id].kind != "missing"}
        narrowed = self._narrow(fact, explanations, consulted)
        while narrowed:
            due = [each for each, waits in self._unfinished if waits & narrowed]
            self._unfinished = [each for each in self._unfinished if not each[1] & narrowed]
            narrowed = set()
            for each in due:
                consulted = set()
                narrowed |= self._narrow(each, _explain(each, self.possible, consulted), consulted)

    def _narrow(
        self, fact: Fact, explanations: list[Hypothesis] | None, consulted: set[str]
    ) -> set[str]:
        """Gives the rules that lost a value. A fact that later ones contradict is forgotten."""
        narrowed = set()
        for id in consulted if explanations else ():
            if (kept := _among(self.possible[id], id, explanations or ())) != self.possible[id]:
                self.possible[id] = kept
                narrowed.add(id)
        if explanations is None or len(explanations) > 1:
            self._unfinished.append((fact, {id for id in consulted if self.possible[id][1:]}))
        return narrowed

    def _revise(self, fact: Fact, consulted: set[str]) -> None:
        """The world has changed, or the notes were wrong. Blames one rule if one will do."""
        unconfirmed = consulted & self._unconfirmed
        widened = self._suspects(fact, unconfirmed) or self._suspects(fact, consulted - unconfirmed)
        widened = widened or {id: RULES[id].values for id in unconfirmed or consulted}
        for id, values in widened.items():
            self.possible[id] = tuple(dict.fromkeys((*self.possible[id], *values)))
        self._unfinished = [each for each in self._unfinished if not each[1] & widened.keys()]

    def _suspects(self, fact: Fact, ids: set[str]) -> dict[str, tuple[Setting, ...]]:
        """Each rule that alone could explain the fact, with the values that would."""
        suspects = {}
        for id in ids:
            values = RULES[id].values
            if explanations := _explain(fact, self.possible | {id: values}, set()):
                suspects[id] = _among(values, id, explanations)
        return suspects


def _among(
    values: tuple[Setting, ...], id: str, explanations: Iterable[Hypothesis]
) -> tuple[Setting, ...]:
    allowed = {value for each in explanations for value in each[id]}
    return tuple(value for value in values if value in allowed)


def _explain(fact: Fact, possible: Hypothesis, consulted: set[str]) -> list[Hypothesis] | None:
    """All the hypotheses that predict the fact. None if there are too many to try."""
    explanations = []
    untried = [(dict(possible), 1)]
    while untried:
        hypothesis, branches = untried.pop()
        try:
            if fact.agrees_with(predict(fact.program, hypothesis, consulted)):
                explanations.append(hypothesis)
        except Unpredictable:
            return None
        except Undecided as fork:
            if (branches := branches * len(fork.groups)) > _MOST_BRANCHES:
                return None
            untried += [(hypothesis | {fork.rule: group}, branches) for group in fork.groups]
    return list(explanations)
