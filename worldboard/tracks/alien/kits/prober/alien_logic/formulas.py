"""Formulas as nested tuples: `"p"`, `("~", "p")` and `("&", "p", "q")`."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

Formula: TypeAlias = str | tuple[Any, ...]
Binding: TypeAlias = dict[str, Formula]

FALSE = "false"
TIGHTEST_FIRST = ("&", "|", "->", "<->")
SPELLINGS = {
    FALSE: "_|_ \u22a5",
    "<->": "<-> <=> \u2194 \u21d4 \u27f7 \u2261",
    "->": "-> => \u2192 \u21d2 \u27f6 \u2283",
    "&": "&& & /\\ ^ \u2227",
    "|": "|| | \\/ \u2228 \u2502",
    "~": "~ ! \u00ac \u223c",
    "(": "( [",
    ")": ") ]",
    "-": "... .. - \u2013 \u2014 \u2212",
}
SYMBOLS = {spelling: symbol for symbol, ways in SPELLINGS.items() for spelling in ways.split()}
TOKEN = re.compile("|".join([r"[A-Za-z]\w*|\d+", *map(re.escape, SYMBOLS)]), re.ASCII)


def tokens(line: str) -> list[str]:
    """In reverse, to be popped. Punctuation that only separates is left out."""
    found = reversed(TOKEN.findall(line))
    return [FALSE if token.lower() == FALSE else SYMBOLS.get(token, token) for token in found]


def read(rest: list[str], loosest: int = len(TIGHTEST_FIRST) - 1) -> Formula:
    """Pops as much as makes a formula."""
    left = _operand(rest)
    while rest and (symbol := "|" if rest[-1] == "v" else rest[-1]) in TIGHTEST_FIRST:
        if (rank := TIGHTEST_FIRST.index(symbol)) > loosest:
            break
        rest.pop()
        left = (symbol, left, read(rest, rank if symbol.endswith(">") else rank - 1))
    return left


def _operand(rest: list[str]) -> Formula:
    token = rest.pop()
    if token == "~":
        return ("~", _operand(rest))
    if token == "(":
        inner = read(rest)
        rest.pop()
        return inner
    return token


def parse(text: str) -> Formula:
    return read(tokens(text))


def show(formula: Formula, is_inner: bool = False) -> str:
    if isinstance(formula, str):
        return formula
    if formula[0] == "~":
        return "~" + show(formula[1], True)
    text = f"{show(formula[1], True)} {formula[0]} {show(formula[2], True)}"
    return f"({text})" if is_inner else text


def shape(formula: Formula) -> str:
    if isinstance(formula, str):
        return "an atom"
    return "a negation" if formula[0] == "~" else "binary"


def parts(formula: Formula) -> list[Formula]:
    inner = () if isinstance(formula, str) else formula[1:]
    return [part for operand in inner for part in parts(operand)] + [formula]


def parts_and_negations(formulas: Iterable[Formula]) -> list[Formula]:
    found = [part for formula in formulas for part in parts(formula)]
    return list(dict.fromkeys([*found, *(("~", part) for part in found)]))


def letters(pattern: Formula) -> set[str]:
    return {part for part in parts(pattern) if isinstance(part, str) and part != FALSE}


def bind(pattern: Formula, formula: Formula, binding: Binding) -> bool:
    """Extends `binding` so that `pattern` becomes `formula`."""
    if isinstance(pattern, str):
        return formula == (FALSE if pattern == FALSE else binding.setdefault(pattern, formula))
    return (
        pattern[0] == formula[0]
        and bind(pattern[1], formula[1], binding)
        and (pattern[0] == "~" or bind(pattern[2], formula[2], binding))
    )


def fill(pattern: Formula, binding: Binding) -> Formula:
    if isinstance(pattern, str):
        return binding.get(pattern, pattern)
    if pattern[0] == "~":
        return ("~", fill(pattern[1], binding))
    return (pattern[0], fill(pattern[1], binding), fill(pattern[2], binding))


def holds(formula: Formula, true_atoms: set[str]) -> bool:
    if isinstance(formula, str):
        return formula in true_atoms
    left, right = holds(formula[1], true_atoms), holds(formula[-1], true_atoms)
    values = {"~": not left, "&": left and right, "|": left or right, "->": right or not left}
    return values.get(formula[0], left == right)
