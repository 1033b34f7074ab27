"""The data set's files as text, JSON and YAML, however they were saved."""

import json
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ValidationError

from worldboard._desktops import as_text
from worldboard.errors import DatasetError

Model = TypeVar("Model", bound=BaseModel)


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("a whole number is needed, not true or false")
    return value


Number = Annotated[int, BeforeValidator(_not_a_flag)]
"""A whole number, also when it is written as 3.0 or "3"."""


def read_text(path: Path) -> str:
    """Raises DatasetError."""
    try:
        text = as_text(path.read_bytes())
    except FileNotFoundError:
        raise DatasetError(
            f"{path} is missing. Add it, or remove the task that needs it."
        ) from None
    except OSError as error:
        raise DatasetError(f"{path}: {error.strerror}. Make it a readable file.") from None
    if "\0" in text:
        raise DatasetError(f"{path} is not text. Save it as UTF-8.")
    if not text.strip():
        raise DatasetError(f"{path} is empty. Copy it from the data set again.")
    return text


def read_json(path: Path, model: type[Model]) -> Model:
    try:
        value = json.loads(read_text(path), object_pairs_hook=_without_clashes)
    except json.JSONDecodeError as error:
        raise DatasetError(
            f"{path}, line {error.lineno}, column {error.colno}: this is not JSON "
            f"({error.msg.lower()}). Correct it, or copy the file again if it was cut short."
        ) from None
    except (ValueError, RecursionError) as error:
        raise DatasetError(f"{path}: {error}. Correct the file.") from None
    if not isinstance(value, dict):
        raise DatasetError(f"{path} must hold one JSON object, in curly brackets.")
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise DatasetError(f"{path}: {_first_fault(error)}") from None


def read_colours(path: Path) -> dict[int, str]:
    example = "Give one colour a line, as in `1: black`."
    text = read_text(path).expandtabs().replace("\N{NO-BREAK SPACE}", " ")
    try:
        document = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise DatasetError(f"{path}{place}: this is not YAML. {example}") from None
    if not isinstance(document, yaml.MappingNode):
        raise DatasetError(f"{path} does not map numbers to colours. {example}")
    colours: dict[int, str] = {}
    # Nodes keep the text as it was typed, and its line.
    for key, value in document.value:
        place = f"{path}, line {key.start_mark.line + 1}"
        number, name = (n.value.strip() if isinstance(n.value, str) else "" for n in (key, value))
        if not (number.isdecimal() and name):
            raise DatasetError(f"{place}: this is not a number and a colour's name. {example}")
        if colours.setdefault(int(number), name.lower()) != name.lower():
            raise DatasetError(f"{place}: colour {number} has two names. Keep one.")
    return colours


def _without_clashes(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields and fields[key] != value:
            raise ValueError(f"{key!r} is given twice, with different values")
        fields[key] = value
    return fields


def _first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    place = "".join(parts).removeprefix(".")
    if fault["type"] == "missing":
        return f"`{place}` is missing. Add it."
    why = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "model_type":
        why = "an object in curly brackets is needed"
    found = json.dumps(fault["input"])
    found = found if len(found) <= 40 else f"{found[:40]}..."
    return f"`{place}` is {found}: {why[0].lower()}{why[1:]}. Correct it."
