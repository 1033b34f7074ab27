"""Recognises the public steps in a task's statement, which a language model would simply read."""

import re
import tomllib
from functools import cache
from typing import Any

from .catalogue import PUBLIC


@cache
def steps() -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = tomllib.loads((PUBLIC / "steps.toml").read_text())["step"]
    return found


def trusting_solution(statement: str) -> str | None:
    """None if a step is not one of the public ones."""
    sentences = re.findall(r"^\d+\. (.*)$", statement, re.MULTILINE)
    functions, inputs, result = [], "", ""
    for number, sentence in enumerate(sentences, 1):
        if (recognised := _recognise(sentence)) is None:
            return None
        name = f"step{number}" if len(sentences) > 1 else "solve"
        parameters, code = recognised
        functions.append(f"DEF {name}({parameters})\n{code.replace('{self}', name)}\nEND")
        inputs = inputs or parameters
        result = f"{name}({result or inputs})"
    if len(sentences) > 1:
        functions.append(f"DEF solve({inputs}) RETURN {result} END")
    return "\n".join(functions) or None


def _recognise(sentence: str) -> tuple[str, str] | None:
    """A step's parameters and its code."""
    for step in steps():
        if not sentence.startswith(step["says"].partition("{")[0]):
            continue
        pattern = re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>-?\\w+)", re.escape(step["says"]))
        if match := re.fullmatch(pattern, sentence):
            code = step["code"].format(self="{self}", **match.groupdict())
            return "v" if len(step["takes"]) == 1 else "v, w", code
    return None
