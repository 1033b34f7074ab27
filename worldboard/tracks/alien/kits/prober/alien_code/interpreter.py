"""Predicts what a probe shows, under a hypothesis that may leave rules undecided."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .catalogue import Rule, Setting, rules_on
from .primitives import Fault, Unpredictable, apply, checked, shown
from .reading import Reading
from .syntax import Node, Program

LINES_SHOWN = 3
LINE_WIDTH = 60
_MOST_STEPS = 300
_MOST_CALLS = 30

Hypothesis = Mapping[str, tuple[Setting, ...]]
"""The values that each rule may have."""


class Outcome(NamedTuple):
    lines: tuple[str, ...]
    failed: bool


class Undecided(Exception):
    """The run depends on which of these groups holds the rule's value."""

    def __init__(self, rule: str, groups: Sequence[tuple[Setting, ...]]) -> None:
        self.rule, self.groups = rule, groups


class _Break(Exception):
    pass


class _Return(Exception):
    pass


def predict(program: Program, hypothesis: Hypothesis, consulted: set[str]) -> Outcome:
    """Adds to `consulted` the rules that it depends on. Raises Undecided or Unpredictable."""
    run = _Run(program, hypothesis, consulted)
    try:
        run.execute(Node("block", "", program.main), {})
    except Fault:
        return Outcome(tuple(run.lines), True)
    return Outcome(tuple(run.lines), False)


class _Run:
    def __init__(self, program: Program, hypothesis: Hypothesis, consulted: set[str]) -> None:
        self._functions, self._hypothesis = program.functions, hypothesis
        self._consulted = consulted
        self._readings = Reading(self._setting, False), Reading(self._setting, True)
        self._steps = self._calls = 0
        self.lines: list[str] = []

    def _setting(self, rule: str) -> Setting:
        self._consulted.add(rule)
        values = self._hypothesis[rule]
        if len(values) > 1:
            raise Undecided(rule, [(value,) for value in values])
        return values[0]

    def _is_missing(self, site: str, rule: str) -> bool:
        self._consulted.add(rule)
        values = self._hypothesis[rule]
        if site in values and len(values) > 1:
            raise Undecided(rule, [(site,), tuple(value for value in values if value != site)])
        return site in values

    def execute(self, node: Node, variables: dict[str, Any]) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS or self._calls > _MOST_CALLS:
            raise Unpredictable
        parts = node.parts
        match node.kind:
            case "block":
                for statement in parts:
                    self.execute(statement, variables)
            case "SET":
                variables[node.word] = self._value(parts[0], variables)
            case "EMIT":
                line = shown(self._value(parts[0], variables))
                is_long = len(line) > LINE_WIDTH
                self.lines.append(line[: LINE_WIDTH - 3] + "..." if is_long else line)
            case "IF":
                for test, block in zip(parts[:-1:2], parts[1::2], strict=True):
                    if self._apply("IF", [self._value(test, variables)]):
                        self.execute(block, variables)
                        return
                self.execute(parts[-1], variables)
            case "WHILE" | "FOR":
                self._loop(node, variables)
            case "BREAK":
                raise _Break
            case "RETURN":
                raise _Return(self._value(parts[0], variables))
            case _:
                self._value(node, variables)

    def _loop(self, node: Node, variables: dict[str, Any]) -> None:
        head, body = node.parts
        try:
            if node.kind == "FOR":
                for item in self._apply("FOR", [self._value(head, variables)]):
                    variables[node.word] = item
                    self.execute(body, variables)
            else:
                while self._apply("WHILE", [self._value(head, variables)]):
                    self.execute(body, variables)
        except _Break:
            pass

    def _value(self, node: Node, variables: dict[str, Any]) -> Any:
        reading = self._readings[self._calls > 0]
        parts = [self._value(part, variables) for part in node.parts]
        match node.kind:
            case "number":
                return reading.number(node.word)
            case "text":
                return reading.text(node.word)
            case "truth":
                return reading.truth(node.word)
            case "list":
                return checked(tuple(reading.ordered("list_order", parts)))
            case "primitive":
                return self._apply(node.word, parts)
            case "call":
                args = reading.ordered("arguments_inside", parts)
                return self._call(node.word, reading.ordered("parameter_order", args))
        if node.word not in variables:
            # A part of the probe that is not being run may have set it.
            raise Unpredictable
        return variables[node.word]

    def _call(self, name: str, args: Sequence[Any]) -> Any:
        parameters, body = self._functions[name]
        self._calls += 1
        try:
            self.execute(body, dict(zip(parameters, args, strict=True)))
        except _Return as returned:
            return returned.args[0]
        finally:
            self._calls -= 1
        return 0

    def _apply(self, site: str, args: Sequence[Any]) -> Any:
        rules = rules_on(site, self._calls > 0)
        if any(rule.kind == "missing" and self._is_missing(site, rule.id) for rule in rules):
            raise Fault
        return self._through([rule for rule in rules if rule.kind != "missing"], site, args)

    def _through(self, rules: Sequence[Rule], site: str, args: Sequence[Any]) -> Any:
        if not rules:
            return apply(site, args)
        rule, *inner = rules
        if (setting := self._setting(rule.id)) == rule.manual:
            return self._through(inner, site, args)

        def value(node: Node) -> Any:
            parts = [value(part) for part in node.parts]
            match node.kind:
                case "variable":
                    return args["abc".index(node.word)]
                case "number":
                    return int(node.word)
                case "list":
                    return tuple(parts)
            if node.word == site:
                return self._through(inner, site, parts)
            return apply(node.word, parts)

        result = value(rule.formula("does", setting))
        return self._through(inner, site, [result]) if site in ("IF", "WHILE", "FOR") else result
