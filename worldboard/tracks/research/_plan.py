"""An organiser's choice of tasks and terms, from a TOML file and from `--set`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from worldboard.errors import DatasetError
from worldboard.tracks._plans import has_plan, read_plan
from worldboard.tracks._settings import check_names, chosen_for, not_among, settings_of
from worldboard.tracks.research._rules import STARTER_PACKAGES, Terms
from worldboard.tracks.research._tasks import Task, all_tasks

_TABLE = "research"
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


SETTINGS = settings_of(_Choice, Terms)


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[Task] = field(default_factory=all_tasks)
    runs: int = _Choice().runs
    title: str = _Choice().title
    terms: Terms = field(default_factory=Terms)


def recognises(path: Path) -> bool:
    return has_plan(path, _TABLE)


def read(path: Path | None, settings: Mapping[str, str]) -> Plan:
    """`settings` go ahead of the file's. Raises DatasetError."""
    given = {**(read_plan(path, _TABLE) if path else {}), **settings}
    check_names(given, SETTINGS)
    for name in _LISTS:
        if isinstance(value := given.get(name), str):
            given[name] = [] if value == "none" else value.replace(",", " ").split()
    choice, terms = chosen_for(_Choice, given), chosen_for(Terms, given)
    if terms.control and (lacking := sorted({*STARTER_PACKAGES} - {*terms.packages})):
        raise DatasetError(
            f"The starters import {', '.join(lacking)}, which `packages` leaves out. Add them, or "
            "set `control` to false."
        )
    return Plan(_select(choice.tasks), choice.runs, choice.title, terms)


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
                f"No task fits {not_among(pattern, known)} Or name a pair: {tasks[0].name}."
            )
    return [task for task in tasks if any(fits(task, pattern) for pattern in patterns)]
