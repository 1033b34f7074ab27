"""Checks each task's files, and turns them into a data set."""

from functools import cached_property
from pathlib import Path

from worldboard._plurals import counted
from worldboard.errors import DatasetError
from worldboard.tracks import PUBLIC_SECRET, Dataset, Episode, ImportOptions, draw_seed
from worldboard.tracks._folders import in_any_case
from worldboard.tracks.worldtest._autumnbench import _formats as formats
from worldboard.tracks.worldtest._autumnbench._files import read_colours, read_json, read_text
from worldboard.tracks.worldtest._autumnbench._layout import (
    COLOUR_FILE,
    TaskFiles,
    find_root,
    find_tasks,
)
from worldboard.tracks.worldtest._autumnbench._programs import check_condition, check_program
from worldboard.tracks.worldtest._catalogue import WorldFile
from worldboard.tracks.worldtest._task import (
    HIDDEN,
    ChangeDetection,
    Grid,
    MaskedFrame,
    Planning,
    Rules,
    Task,
    dump_task,
)

# The published harness allows about 500 calls in all, so whatever can be done there fits here.
RULES = Rules(
    explore_calls=500, masked_frame_calls=10, change_detection_calls=500, planning_calls=500
)

_PUBLISHED_SEED = 0
_HIDDEN_NUMBER = 0


def read_dataset(path: Path, options: ImportOptions) -> Dataset:
    root = find_root(path)
    if root is None:
        raise DatasetError(f"{path} has no programs/, prompts/ and answers/. Give their folder.")
    reader = _Reader(root)
    found = find_tasks(root)
    tasks = {task.name: reader.read(task) for task in found}
    files = {f"{name}.json": dump_task(task) for name, task in tasks.items()}
    episodes = [
        Episode(
            split="dev" if options.secret is None else "test",
            task=task.name,
            family=task.family,
            run=run,
            agent_seed=draw_seed(options.secret or PUBLIC_SECRET, "agent", task.name, run),
            files=(f"{task.name}.json",),
            groups=WorldFile(task.world, tasks[task.name].program).groups,
        )
        for task in found
        for run in range(options.runs)
    ]
    worlds = {task.world for task in found}
    return Dataset(
        title="WorldTest on imported tasks",
        description=(
            f"{counted(len(found), 'task')} in {counted(len(worlds), 'world')}, imported from a "
            "data set in AutumnBench's layout. An agent explores a world with no reward, then "
            "takes one test. Scores follow AutumnBench's, except that a wrong answer earns 0 and "
            "not -1."
        ),
        episodes=episodes,
        files=files,
        rules=RULES.model_dump(),
    )


class _Reader:
    def __init__(self, root: Path) -> None:
        self._colour_file = in_any_case(root, COLOUR_FILE)
        self._programs: dict[tuple[Path, int], tuple[str, int]] = {}

    def read(self, files: TaskFiles) -> Task:
        seed = _seed(files)
        program, size = self._program(files.program, seed)
        match files.family:
            case "masked_frame":
                return self._masked_frame(files, program, seed, size)
            case "change_detection":
                return self._change_detection(files, program, seed, size)
            case "planning":
                return self._planning(files, program, seed, size)

    def _masked_frame(self, files: TaskFiles, program: str, seed: int, size: int) -> MaskedFrame:
        prompt = read_json(files.prompt, formats.MaskedFramePrompt)
        frames, actions = [], []
        for i, observation in enumerate(prompt.observations):
            place = f"{files.prompt}: `observations[{i}].masked_grid`"
            _check_shape(observation.masked_grid, size, size, place, "the world's grid")
            frames.append(self._grid(observation.masked_grid, place, masked=True))
            if i > 0:
                place = f"{files.prompt}: `observations[{i}].action`"
                actions.append(_action(observation.action, size, place))

        height, width = _hidden_rectangle(frames[-1], files.prompt)
        options = []
        for i, choice in enumerate(prompt.choices):
            place = f"{files.prompt}: `choices[{i}]`"
            _check_shape(choice, height, width, place, "the last frame's hidden rectangle")
            options.append(self._grid(choice, place))

        answer = read_json(files.answer, formats.MaskedFrameAnswer).correct_idx
        if not 0 <= answer < len(options):
            raise DatasetError(
                f"{files.answer}: `correct_idx` is {answer}, but {files.prompt.name} has "
                f"{len(options)} choices. Give a number in 0..{len(options) - 1}."
            )
        return MaskedFrame(
            program=program,
            seed=seed,
            frames=frames,
            actions=actions,
            options=options,
            answer=answer,
        )

    def _change_detection(
        self, files: TaskFiles, program: str, seed: int, size: int
    ) -> ChangeDetection:
        changed, changed_size = self._program(files.changed_program, seed)
        if changed_size != size:
            raise DatasetError(
                f"{files.changed_program}: GRID_SIZE is {changed_size}, but {size} in "
                f"{files.program.name}. Make them the same."
            )
        condition = read_json(files.answer, formats.ChangeDetectionAnswer).condition
        check_condition(files.answer, condition, changed, seed)
        return ChangeDetection(
            program=program, seed=seed, changed_program=changed, condition=condition
        )

    def _planning(self, files: TaskFiles, program: str, seed: int, size: int) -> Planning:
        prompt = read_json(files.prompt, formats.PlanningPrompt)
        for name, rows in (("goal", prompt.goal), ("mask", prompt.mask)):
            _check_shape(rows, size, size, f"{files.prompt}: `{name}`", "the world's grid")
        if not any(map(any, prompt.mask)):
            raise DatasetError(
                f"{files.prompt}: `mask` is all 0, so any grid meets the goal. "
                "Put 1 in the cells that must match."
            )
        goal = self._grid(prompt.goal, f"{files.prompt}: `goal`")
        return Planning(program=program, seed=seed, goal=goal, mask=prompt.mask)

    def _program(self, path: Path, seed: int) -> tuple[str, int]:
        """The source, checked, and the size of its grid."""
        if (path, seed) not in self._programs:
            source = read_text(path).rstrip()
            self._programs[path, seed] = source, check_program(path, source, seed)
        return self._programs[path, seed]

    @cached_property
    def _colours(self) -> dict[int, str]:
        return read_colours(self._colour_file)

    def _grid(self, rows: formats.NumberGrid, place: str, *, masked: bool = False) -> Grid:
        names = self._colours | {_HIDDEN_NUMBER: HIDDEN} if masked else self._colours
        for y, row in enumerate(rows):
            for x, number in enumerate(row):
                if number not in names:
                    raise DatasetError(
                        f"{place} has colour {number} at x={x}, y={y}, which {COLOUR_FILE} does "
                        "not list. Correct the cell, or add the colour."
                    )
        return [[names[number] for number in row] for row in rows]


def _seed(files: TaskFiles) -> int:
    present = (path for path in (files.prompt, files.answer) if path.exists())
    seeds = {read_json(path, formats.Seeded).seed for path in present} - {None}
    if len(seeds) > 1:
        raise DatasetError(f"{files.prompt} and {files.answer} give different seeds. Keep one.")
    return next((seed for seed in seeds if seed is not None), _PUBLISHED_SEED)


def _action(action: formats.Action | None, size: int, place: str) -> str:
    if action is None:
        raise DatasetError(f"{place} is missing. Add the action that led to this frame.")
    if action.type != "click":
        return action.type
    if action.x not in range(size) or action.y not in range(size):
        raise DatasetError(
            f"{place} clicks no cell of the grid. Give `x` and `y` in 0..{size - 1}."
        )
    return f"click {action.x} {action.y}"


def _hidden_rectangle(frame: Grid, prompt: Path) -> tuple[int, int]:
    """Its height and width."""
    cells = [(x, y) for y, row in enumerate(frame) for x, name in enumerate(row) if name == HIDDEN]
    if cells:
        width, height = (max(axis) - min(axis) + 1 for axis in zip(*cells, strict=True))
        if len(cells) == width * height:
            return height, width
    raise DatasetError(
        f"{prompt}: the last frame does not hide one rectangle. "
        f"Put {_HIDDEN_NUMBER} in just the cells that the choices fill."
    )


def _check_shape(rows: formats.NumberGrid, height: int, width: int, place: str, like: str) -> None:
    fix = f"but {like} is {width} wide and {height} high. Make them the same."
    if len(rows) != height:
        raise DatasetError(f"{place} has {counted(len(rows), 'row')}, {fix}")
    for y, row in enumerate(rows):
        if len(row) != width:
            raise DatasetError(f"{place} has {counted(len(row), 'cell')} in row {y}, {fix}")
