"""An organiser's choice of tasks and terms, from a TOML file and from `--set`."""

import codecs
import json
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from worldboard.errors import DatasetError
from worldboard.tracks.research._rules import STARTER_PACKAGES, Terms
from worldboard.tracks.research._tasks import Task, all_tasks

_TABLE = "research"
_FILE_NAME = "research.toml"
_LARGEST_FILE = 64 * 1024
_HEADING = re.compile(rf"""^\s*\[\s*["']?{_TABLE}["']?\s*\]""", re.MULTILINE)
_LISTS = ("tasks", "packages")


class _Choice(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    tasks: tuple[str, ...] = Field(
        default=("*",), description="games, starters or tasks, such as pong,snake/dreamer"
    )
    runs: int = Field(default=2, ge=1, le=100, description="runs of each task")
    title: str = Field(
        default="Research Arcade", min_length=1, max_length=80, description="its name on pages"
    )


SETTINGS = {
    name: f"{each.description} (default: {json.dumps(each.default)})"
    for name, each in (_Choice.model_fields | Terms.model_fields).items()
}


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[Task] = field(default_factory=all_tasks)
    runs: int = _Choice().runs
    title: str = _Choice().title
    terms: Terms = field(default_factory=Terms)


def recognises(path: Path) -> bool:
    if path.is_dir():
        return (path / _FILE_NAME).is_file()
    if not path.is_file():
        return False
    return path.suffix.lower() == ".toml" or bool(_HEADING.search(_text(path)))


def read(path: Path | None, settings: Mapping[str, str]) -> Plan:
    """`settings` go ahead of the file's. Raises DatasetError."""
    given = {**(_table(path) if path else {}), **settings}
    for name, value in given.items():
        if name not in SETTINGS:
            raise DatasetError(f"There is no setting {_not_among(name, SETTINGS)}")
        if name in _LISTS and isinstance(value, str):
            given[name] = [] if value == "none" else value.replace(",", " ").split()
        elif isinstance(value, bool) and name != "control":
            raise DatasetError(f"`{name}` cannot be true or false. It is: {SETTINGS[name]}.")
    chosen = {name: given.pop(name) for name in _Choice.model_fields if name in given}
    try:
        choice, terms = _Choice.model_validate(chosen), Terms.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise DatasetError(
            f"`{name}` is {str(fault['input'])[:60]!r}: {fault['msg'].lower()}. "
            f"It is: {SETTINGS[name]}."
        ) from None
    if terms.control and (lacking := sorted({*STARTER_PACKAGES} - {*terms.packages})):
        raise DatasetError(
            f"The starters import {', '.join(lacking)}, which `packages` leaves out. Add them, or "
            "set `control` to false."
        )
    return Plan(_select(choice.tasks), choice.runs, choice.title, terms)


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


def _table(path: Path) -> dict[str, Any]:
    path = path / _FILE_NAME if path.is_dir() else path
    text = _text(path)
    if path.stat().st_size > _LARGEST_FILE:
        raise DatasetError(f"{path} is over {_LARGEST_FILE // 1024} KiB. A plan is a few lines.")
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DatasetError(f"{path} is no valid TOML: {error}. Correct that line.") from None
    table = document.pop(_TABLE, None)
    if not isinstance(table, dict):
        raise DatasetError(f"{path} has no [{_TABLE}] table. Make that its first line.")
    if document:
        raise DatasetError(
            f"{path} has {next(iter(document))[:40]!r} outside [{_TABLE}]. Move it under that line."
        )
    return table


def _select(patterns: Sequence[str]) -> list[Task]:
    tasks = all_tasks()

    def names(task: Task) -> tuple[str, ...]:
        # The last is the spelling of AutoWorldModel-Bench and of the Harbor export.
        return task.game, task.starter, task.name, f"{task.game}_{task.starter}"

    def fits(task: Task, pattern: str) -> bool:
        usual = pattern.strip().lower().replace("-", "_")
        return any(fnmatchcase(name, usual) for name in names(task))

    if not patterns:
        raise DatasetError("`tasks` is empty. Name some, or leave it out for all.")
    for pattern in patterns:
        if not any(fits(task, pattern) for task in tasks):
            known = dict.fromkeys([*(t.game for t in tasks), *(t.starter for t in tasks)])
            raise DatasetError(
                f"No task fits {_not_among(pattern, known)} Or name a pair: {tasks[0].name}."
            )
    return [task for task in tasks if any(fits(task, pattern) for pattern in patterns)]


def _not_among(name: str, known: Collection[str]) -> str:
    close = "".join(f" Did you mean `{each}`?" for each in get_close_matches(name, known, 1))
    return f"{name[:40]!r}.{close} Use: {', '.join(known)}."
