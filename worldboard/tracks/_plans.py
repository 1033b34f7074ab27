"""Reads a plan: a few lines of TOML, for a track that draws its own data."""

import re
from pathlib import Path
from typing import Any

from worldboard._desktops import as_text
from worldboard.errors import DatasetError
from worldboard.tracks import _toml
from worldboard.tracks._folders import in_any_case, unwrapped


def has_plan(path: Path, table: str) -> bool:
    """Whether it is a file with this table, or is or holds TABLE.toml."""
    if path.is_dir():
        return _plan_in(path, table).is_file()
    if not path.is_file():
        return False
    heading = rf"""(?im)^\s*\[\s*["']?{table}["']?\s*(\]|$)"""
    is_named_so = path.name.lower() == f"{table}.toml"
    return is_named_so or bool(re.search(heading, as_text(_toml.head_of(path))))


def read_plan(path: Path, table: str) -> dict[str, Any]:
    """Raises DatasetError."""
    path = _plan_in(path, table) if path.is_dir() else path
    document = _toml.parse(_toml.text_of(_toml.head_of(path), str(path)), str(path))
    found = document.pop(table, None)
    if not isinstance(found, dict):
        raise DatasetError(f"{path} has no [{table}] table. Make that its first line.")
    if document:
        raise DatasetError(
            f"{path} has {next(iter(document))[:40]!r} outside [{table}]. Move it under that line."
        )
    return found


def _plan_in(folder: Path, table: str) -> Path:
    plans = (in_any_case(each, f"{table}.toml") for each in unwrapped(folder))
    return next((plan for plan in plans if plan.is_file()), folder / f"{table}.toml")
