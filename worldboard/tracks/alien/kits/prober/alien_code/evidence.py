"""Cuts a probe and its feedback into facts that can be explained one at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .interpreter import LINES_SHOWN, Outcome
from .syntax import Node, Program, parse


class Fact(NamedTuple):
    program: Program
    outcome: Outcome
    room: int
    """How many of its lines could be shown."""

    def agrees_with(self, predicted: Outcome) -> bool:
        return Outcome(predicted.lines[: self.room], predicted.failed) == self.outcome


def facts(source: str, feedback: dict[str, Any]) -> Iterator[Fact]:
    if "syntax" in feedback:
        return
    program = parse(source)
    lines, failed = tuple(feedback["output"]), feedback["error"] is not None
    if failed and not lines and _may_break_a_limit(program):
        return
    rest, room = list(program.main), LINES_SHOWN
    calls_print = any(_prints(function.body) for function in program.functions.values())
    while room and not calls_print and (length := _one_line(rest)):
        part, rest = Program(program.functions, rest[:length]), rest[length:]
        yield Fact(part, Outcome(lines[:1], not lines), room)
        if not lines:
            return
        lines, room = lines[1:], room - 1
    if rest:
        yield Fact(Program(program.functions, rest), Outcome(lines, failed), room)


def _prints(node: Node) -> bool:
    return any(each.kind == "EMIT" for each in node.walk())


def _one_line(statements: Sequence[Node]) -> int:
    """How many statements print the next line. 0 if that depends on the rules."""
    for count, statement in enumerate(statements, 1):
        if _prints(statement):
            return count if statement.kind == "EMIT" else 0
    return 0


def _may_break_a_limit(program: Program) -> bool:
    """That hides all output, and so where the run stopped."""
    earlier: set[str] = set()
    bodies = {name: function.body for name, function in program.functions.items()}
    for name, body in (bodies | {"": Node("block", "", program.main)}).items():
        for node in body.walk():
            is_endless = node.kind == "WHILE" and Node("BREAK") not in node.parts[1].parts
            is_recursive = node.kind == "call" and node.word not in earlier
            is_vast = node.word in ("SPAN", "ECHO") and not all(map(_is_small, node.parts))
            if is_endless or is_recursive or is_vast:
                return True
        earlier.add(name)
    return False


def _is_small(node: Node) -> bool:
    return node.kind in ("text", "list") or (node.kind == "number" and abs(int(node.word)) < 200)
