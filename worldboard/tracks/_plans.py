"""Reads a plan: a few lines of TOML, for a track that draws its own data."""

import codecs
import json
import re
import tomllib
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from worldboard.errors import DatasetError

_LARGEST_FILE = 64 * 1024


def settings_of(*models: type[BaseModel]) -> dict[str, str]:
    return {
        name: f"{each.description} (default: {json.dumps(each.default)})"
        for model in models
        for name, each in model.model_fields.items()
    }


def has_plan(path: Path, table: str) -> bool:
    """Whether it is a file with this table, or a folder with TABLE.toml."""
    if path.is_dir():
        return (path / f"{table}.toml").is_file()
    heading = rf"""^\s*\[\s*["']?{table}["']?\s*\]"""
    return path.is_file() and bool(re.search(heading, _text(path), re.MULTILINE))


def read_plan(path: Path, table: str) -> dict[str, Any]:
    """Raises DatasetError."""
    path = path / f"{table}.toml" if path.is_dir() else path
    text = _text(path)
    if path.stat().st_size > _LARGEST_FILE:
        raise DatasetError(f"{path} is over {_LARGEST_FILE // 1024} KiB. A plan is a few lines.")
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DatasetError(f"{path} is no valid TOML: {error}. Correct that line.") from None
    found = document.pop(table, None)
    if not isinstance(found, dict):
        raise DatasetError(f"{path} has no [{table}] table. Make that its first line.")
    if document:
        raise DatasetError(
            f"{path} has {next(iter(document))[:40]!r} outside [{table}]. Move it under that line."
        )
    return found


def bad_setting(error: ValidationError, settings: Mapping[str, str]) -> DatasetError:
    fault = error.errors()[0]
    name = str(fault["loc"][0])
    return DatasetError(
        f"`{name}` is {str(fault['input'])[:60]!r}: {fault['msg'].lower()}. "
        f"It is: {settings[name]}."
    )


def not_among(name: str, known: Collection[str]) -> str:
    close = "".join(f" Did you mean `{each}`?" for each in get_close_matches(name, known, 1))
    return f"{name[:40]!r}.{close} Use: {', '.join(known)}."


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise DatasetError(f"{path} cannot be read: {error.strerror}.") from None
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return re.sub("\r\n?", "\n", text)
