"""Checks what an organiser sets for an import, in a plan or with `--set`."""

import json
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from worldboard.errors import DatasetError

_Model = TypeVar("_Model", bound=BaseModel)


def settings_of(*models: type[BaseModel]) -> dict[str, str]:
    """As `Track.import_settings` has them. Each field's description is its help."""
    return {
        name: f"{each.description} (default: {json.dumps(each.default)})"
        for model in models
        for name, each in model.model_fields.items()
    }


def check_names(given: Collection[str], known: Collection[str]) -> None:
    """Raises DatasetError."""
    for name in given:
        if name not in known:
            raise DatasetError(f"There is no setting {not_among(name, known)}")


def chosen_for(model: type[_Model], given: Mapping[str, Any]) -> _Model:
    """From those settings that are its fields. Raises DatasetError."""
    helps = settings_of(model)
    own = {name: value for name, value in given.items() if name in helps}
    for name, value in own.items():
        if isinstance(value, bool) and model.model_fields[name].annotation is not bool:
            raise DatasetError(f"`{name}` cannot be true or false. It is: {helps[name]}.")
    try:
        return model.model_validate(own)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise DatasetError(
            f"`{name}` is {str(fault['input'])[:60]!r}: {fault['msg'].lower()}. "
            f"It is: {helps[name]}."
        ) from None


def whole_number(name: str, text: str, least: int) -> int:
    """Raises DatasetError."""
    if not re.fullmatch(r"[0-9]{1,9}", text) or int(text) < least:
        raise DatasetError(f"`{name}` is {text!r}. Set a whole number, {least} or more.")
    return int(text)


def not_among(name: str, known: Collection[str]) -> str:
    close = "".join(f" Did you mean `{each}`?" for each in get_close_matches(name, known, 1))
    return f"{name[:40]!r}.{close} Use: {', '.join(known)}."
