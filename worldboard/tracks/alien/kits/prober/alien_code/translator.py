"""Rewrites a program that trusts the manual into one that does the same under other rules."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from .catalogue import PUBLIC, Rule, Setting, rules_on
from .primitives import Fault, Unpredictable, apply, shown
from .reading import Reading
from .syntax import Function, Node, Program, parse, quoted


class _Written(NamedTuple):
    text: str
    number: int | None = None
    """Known for a constant, so that a repair of it can be worked out now."""


class _Repair(NamedTuple):
    site: str
    outer: Sequence[Rule]
    """The rules that are still to be undone."""
    args: Sequence[_Written]


@cache
def _substitutes() -> dict[str, Function]:
    return parse((PUBLIC / "substitutes.alien").read_text()).functions


def translate(program: Program, settings: Mapping[str, Setting]) -> str:
    inside, top = _Writer(settings, True), _Writer(settings, False)
    main = [top.statement(statement) for statement in program.main]
    written = {name: inside.function(name, each) for name, each in program.functions.items()}
    while lacking := sorted((inside.called | top.called) - written.keys()):
        written |= {name: inside.function(name, _substitutes()[name]) for name in lacking}
    return "\n".join([*written.values(), *main])


def _listed(items: Sequence[_Written]) -> str:
    return ",".join(item.text for item in items)


class _Writer:
    def __init__(self, settings: Mapping[str, Setting], is_inside: bool) -> None:
        self._settings, self._is_inside = settings, is_inside
        self._reading = Reading(settings.__getitem__, is_inside)
        self.called: set[str] = set()

    def function(self, name: str, function: Function) -> str:
        parameters = self._reading.ordered("parameter_order", function.parameters)
        return f"DEF {name}({','.join(parameters)}) {self.statement(function.body)} END"

    def statement(self, node: Node) -> str:
        kind, word, parts = node
        match kind:
            case "block":
                return " ".join(map(self.statement, parts))
            case "SET":
                return f"SET {word} = {self._value(parts[0]).text}"
            case "EMIT":
                return f"EMIT({self._value(parts[0]).text})"
            case "RETURN":
                return f"RETURN {self._value(parts[0]).text}"
            case "BREAK":
                return kind
            case "IF":
                pairs = zip(parts[:-1:2], parts[1::2], strict=True)
                branches = " ELIF ".join(self._headed(kind, *pair) for pair in pairs)
                otherwise = f" ELSE {self.statement(parts[-1])}" if parts[-1].parts else ""
                return f"IF {branches}{otherwise} END"
            case "WHILE":
                return f"WHILE {self._headed(kind, *parts)} END"
            case "FOR":
                return f"FOR {word} IN {self._headed(kind, *parts)} END"
        return self._value(node).text

    def _changes(self, site: str) -> list[Rule]:
        return [
            rule
            for rule in rules_on(site, self._is_inside)
            if self._settings[rule.id] != rule.manual
            and (rule.kind != "missing" or self._settings[rule.id] == site)
        ]

    def _headed(self, site: str, head: Node, body: Node) -> str:
        written = self._value(head)
        for rule in reversed(self._changes(site)):
            written = self._undo(site, [rule], [written])
        return f"{written.text} {self.statement(body)}"

    def _number(self, number: int) -> _Written:
        return _Written(self._reading.write_number(number), number)

    def _value(self, node: Node, repair: _Repair | None = None) -> _Written:
        reading, word = self._reading, node.word
        parts = [self._value(part, repair) for part in node.parts]
        match node.kind:
            case "number":
                return self._number(int(word))
            case "truth":
                return _Written(shown(reading.truth(word)))
            case "text":
                return _Written(quoted(reading.text(word, inverse=True)))
            case "variable":
                return repair.args["abc".index(word)] if repair else _Written(word)
            case "list":
                return _Written(f"[{_listed(reading.ordered('list_order', parts, inverse=True))}]")
            case "call":
                self.called.add(word)
                args = reading.ordered("arguments_inside", parts, inverse=True)
                return _Written(f"{word}({_listed(args)})")
        if repair and repair.site == word:
            return self._undo(word, repair.outer, parts)
        if repair and (number := _folded(word, parts)) is not None:
            return self._number(number)
        return self._undo(word, self._changes(word), parts)

    def _undo(self, site: str, rules: Sequence[Rule], args: Sequence[_Written]) -> _Written:
        if not rules:
            return _Written(f"{site}({_listed(args)})")
        *outer, last = rules
        formula = last.formula("repair", self._settings[last.id])
        return self._value(formula, _Repair(site, outer, args))


def _folded(primitive: str, args: Sequence[_Written]) -> int | None:
    if any(arg.number is None for arg in args):
        return None
    try:
        result = apply(primitive, [arg.number for arg in args])
    except (Fault, Unpredictable):
        return None
    return result if type(result) is int else None
