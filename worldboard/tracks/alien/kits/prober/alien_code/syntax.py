"""Parses well-formed programs with no prose around them, so it explains no errors."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|#[^\r\n]*|```[\w+-]*(?=[\r\n])|-?\w+|[()\[\],=]')


class Node(NamedTuple):
    kind: str
    """A keyword, or: number, truth, text, list, variable, primitive, call, block."""
    word: str = ""
    """A name, or a literal as it is written."""
    parts: Sequence["Node"] = ()
    """Those of IF are each test and its block, and last the block after ELSE."""

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Function(NamedTuple):
    parameters: Sequence[str]
    body: Node


class Program(NamedTuple):
    functions: dict[str, Function]
    main: Sequence[Node]


def parse(source: str) -> Program:
    return _Parser(source).program()


def parse_formula(source: str) -> Node:
    return _Parser(source).expression()


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


class _Parser:
    def __init__(self, source: str) -> None:
        tokens = [token for token in _TOKEN.findall(source) if token[0] not in "#`"]
        self._stack = ["", *reversed(tokens)]

    def _accept(self, token: str) -> bool:
        return self._stack[-1] == token and bool(self._stack.pop())

    def program(self) -> Program:
        functions, main = {}, []
        while self._stack[-1]:
            if self._accept("DEF"):
                head = self.expression()
                functions[head.word] = Function([each.word for each in head.parts], self._closed())
            else:
                main.append(self._statement())
        return Program(functions, main)

    def _block(self) -> Node:
        statements = []
        while self._stack[-1] not in ("END", "ELIF", "ELSE"):
            statements.append(self._statement())
        return Node("block", "", statements)

    def _closed(self) -> Node:
        block = self._block()
        self._stack.pop()
        return block

    def _statement(self) -> Node:
        if not self._stack[-1][0].isupper():
            return self.expression()
        match keyword := self._stack.pop():
            case "SET" | "FOR":
                name, _ = self._stack.pop(), self._stack.pop()
                value = self.expression()
                return Node(keyword, name, [value] if keyword == "SET" else [value, self._closed()])
            case "IF":
                parts = [self.expression(), self._block()]
                while self._accept("ELIF"):
                    parts += [self.expression(), self._block()]
                self._accept("ELSE")
                return Node(keyword, "", [*parts, self._closed()])
            case "WHILE":
                return Node(keyword, "", [self.expression(), self._closed()])
            case "RETURN":
                return Node(keyword, "", [self.expression()])
            case "EMIT":
                self._stack.pop()
                return Node(keyword, "", self._until(")"))
        return Node(keyword)

    def _until(self, close: str) -> list[Node]:
        items = []
        while not self._accept(close):
            items.append(self.expression())
            self._accept(",")
        return items

    def expression(self) -> Node:
        token = self._stack.pop()
        if token == "[":
            return Node("list", "", self._until("]"))
        if token[0] == '"':
            return Node("text", re.sub(r"\\(.)", r"\1", token[1:-1]))
        if token[0] in "-0123456789":
            return Node("number", token)
        if token in ("TRUE", "FALSE"):
            return Node("truth", token)
        if self._accept("("):
            return Node("primitive" if token[0].isupper() else "call", token, self._until(")"))
        return Node("variable", token)
