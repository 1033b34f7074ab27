"""Finds the data set's folder, and the files of each task."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from worldboard.errors import DatasetError
from worldboard.tracks._folders import in_any_case, list_folder, unwrapped
from worldboard.tracks.worldtest._autumnbench._files import read_json
from worldboard.tracks.worldtest._task import Family

COLOUR_FILE = "color_dict.yaml"


# How a file's name ends, or what its `type` says. The first of each family is the usual ending.
_SPELLINGS: dict[str, Family] = {
    "mfp": "masked_frame",
    "masked_frame_prediction": "masked_frame",
    "change_detection": "change_detection",
    "cd": "change_detection",
    "planning": "planning",
}


class _Header(BaseModel):
    type: str | None = None
    program: str | None = None
    wrong_program: str | None = None


@dataclass(frozen=True)
class TaskFiles:
    """Where one task's files are, or should be. Only those that its family needs must exist."""

    world: str
    family: Family
    program: Path
    changed_program: Path
    prompt: Path
    answer: Path

    @property
    def name(self) -> str:
        return f"{self.world}/{self.family}"


def find_root(path: Path) -> Path | None:
    """The folder that is meant as the data set: `path`, or one that it merely wraps."""
    for folder in unwrapped(path):
        names = {entry.name.lower() for entry in list_folder(folder)}
        if (
            COLOUR_FILE in names
            or {"prompts", "answers"} <= names
            or list_folder(in_any_case(folder, "programs"), ".sexp")
        ):
            return folder
    return None


def find_tasks(root: Path) -> list[TaskFiles]:
    tasks: dict[str, TaskFiles] = {}
    for prompt in list_folder(in_any_case(root, "prompts"), ".json"):
        task = _task_of_prompt(root, prompt)
        if (other := tasks.setdefault(task.name, task)) != task:
            raise DatasetError(
                f"{other.prompt} and {prompt} are both the task {task.name}. Remove one."
            )
    # Change detection needs no prompt. For the other families, reading reports the missing one.
    claimed = {task.answer for task in tasks.values()}
    for answer in list_folder(in_any_case(root, "answers"), ".json"):
        if answer not in claimed and (named := _split_name(answer)):
            task = _task_files(root, *named, in_any_case(root, "prompts", answer.name), _Header())
            tasks.setdefault(task.name, task)
    if not tasks:
        raise DatasetError(
            f"{root} holds no task. Add prompts/WORLD_mfp.json, prompts/WORLD_cd.json or "
            "prompts/WORLD_planning.json, with their answers and programs."
        )
    return [tasks[name] for name in sorted(tasks)]


def _task_of_prompt(root: Path, prompt: Path) -> TaskFiles:
    header = read_json(prompt, _Header)
    # The published harness goes by the file's name. A plain download names files by task id.
    world, family = _split_name(prompt) or (header.program, _SPELLINGS.get(header.type or ""))
    if not world or family is None:
        raise DatasetError(
            f"{prompt}: cannot tell which task this is. Name it WORLD_mfp.json, WORLD_cd.json or "
            "WORLD_planning.json, or move it out of prompts/."
        )
    return _task_files(root, world, family, prompt, header)


def _task_files(root: Path, world: str, family: Family, prompt: Path, header: _Header) -> TaskFiles:
    endings = [ending for ending, meaning in _SPELLINGS.items() if meaning == family]
    answers = [*(f"{world}_{ending}.json" for ending in endings), prompt.name]
    changed = [f"{world}_change_detection_wrong_program", header.wrong_program]
    program = _program(root, world)
    return TaskFiles(
        # So that its tasks are of one world, however their own files spell it.
        program.stem,
        family,
        program=program,
        changed_program=_first_present([_program(root, name) for name in changed if name]),
        prompt=prompt,
        answer=_first_present([in_any_case(root, "answers", name) for name in answers]),
    )


def _split_name(path: Path) -> tuple[str, Family] | None:
    for ending, family in _SPELLINGS.items():
        if named := re.fullmatch(f"(.+)_{ending}", path.stem, re.IGNORECASE | re.DOTALL):
            return named[1], family
    return None


def _program(root: Path, name: str) -> Path:
    if "/" in name or "\0" in name:
        raise DatasetError(
            f"A prompt in {root} names the program {name!r}. "
            "Give the name of a file in programs/, with no folder."
        )
    return in_any_case(root, "programs", f"{name}.sexp")


def _first_present(paths: list[Path]) -> Path:
    return next((path for path in paths if path.exists()), paths[0])
