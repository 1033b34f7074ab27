from typing import Any

from .beliefs import Beliefs
from .catalogue import RULES, Experiment, Setting
from .evidence import facts
from .planner import Line, Planner, experiments
from .solver import trusting_solution
from .syntax import parse
from .translator import translate


class Scientist:
    """Believes the manual until it observes something else."""

    def __init__(self, manual: str, examples: list[dict[str, Any]]) -> None:
        self._beliefs = Beliefs()
        self._tried: set[str] = set()
        """The lines that have been run, each as a probe of its own."""
        self._unchecked: list[Experiment] = []
        self._asked: dict[str, list[tuple[Line, str]]] = {}

    def next_probe(self, round: int, probes_left: int) -> str | None:
        """None once no experiment could teach it anything."""
        planner = Planner(self._beliefs.possible, self._tried)
        if probes_left < 1 or not (lines := planner.plan(self._unchecked)):
            return None
        source = planner.source(lines)
        self._asked = {source: [(line, planner.source([line])) for line in lines]}
        return source

    def observe(self, source: str, feedback: dict[str, Any] | None) -> None:
        asked = self._asked.pop(source, [])
        if feedback is not None:
            for fact in facts(source, feedback):
                self._beliefs.learn(fact)
            asked = asked[: len(feedback["output"]) + 1]
        for at, (line, alone) in enumerate(asked):
            # A fault hides the rest of a packed line, which is packed anew if its cause is found.
            was_cut = feedback is not None and at == len(feedback["output"]) and len(line) > 1
            if not was_cut or alone in self._tried:
                self._unchecked = [each for each in self._unchecked if each not in line]
            self._tried.add(alone)

    def report(self) -> dict[str, Setting]:
        believed = self._beliefs.believed()
        return {id: value for id, value in believed.items() if value != RULES[id].manual}

    def adopt(self, rules: dict[str, Any]) -> None:
        """Further probes check these beliefs. What the catalogue does not allow is left out."""
        known = {id: rules[id] for id, rule in RULES.items() if rules.get(id) in rule.values}
        self._beliefs, self._tried = Beliefs(known), set()
        self._unchecked = list(experiments())

    def answer(self, task: dict[str, Any]) -> str | None:
        if (source := trusting_solution(task["statement"])) is None:
            return None
        return translate(parse(source), self._beliefs.believed())
