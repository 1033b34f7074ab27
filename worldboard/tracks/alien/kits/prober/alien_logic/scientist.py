"""Believes the manual until a verdict says otherwise."""

from typing import Any

from . import experiments
from .beliefs import Beliefs
from .formulas import parse, parts_and_negations
from .prover import prove
from .steps import read_lines, steps_of


class Scientist:
    def __init__(self, manual: str, examples: list[dict[str, Any]]) -> None:
        self._beliefs = Beliefs()
        self._answers: dict[str, str | None] = {}

    def next_probe(self, round: int, probes_left: int) -> str | None:
        return experiments.next_probe(self._beliefs) if probes_left else None

    def observe(self, source: str, feedback: dict[str, Any] | None) -> None:
        if feedback is None or feedback["error"]:
            return
        self._answers.clear()
        lines = read_lines(source)
        anchors = parts_and_negations(line.formula for line in lines if line.reason == "premise")
        for number, step in steps_of(lines, anchors).items():
            self._beliefs.learn(step, number not in feedback["refused"])

    def report(self) -> dict[str, Any]:
        likeliest = self._beliefs.likeliest().items()
        return {place.id: option.value for place, option in likeliest if option != place.options[0]}

    def adopt(self, rules: dict[str, Any]) -> None:
        self._answers.clear()
        self._beliefs = Beliefs(rules)

    def answer(self, task: dict[str, Any]) -> str | None:
        if (key := repr(task)) not in self._answers:
            clauses = [it.clause for it in self._beliefs.likeliest().values() if it.clause]
            premises, goal = list(map(parse, task["premises"])), parse(task["goal"])
            self._answers[key] = prove(clauses, premises, goal, task["max_depth"])
        return self._answers[key]
