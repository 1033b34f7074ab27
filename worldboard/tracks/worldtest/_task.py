"""What a version freezes: its budgets, and one file for each task."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

Grid = list[list[str]]
"""Rows of colour names, top first."""

Family = Literal["masked_frame", "change_detection", "planning"]

HIDDEN = "mask"
"""Stands in a frame for a cell that the agent is not shown."""

PLAIN_ACTIONS = ("left", "right", "up", "down", "noop")
"""Every action but a click."""

BELIEF_LIMITS = {"max_states": 2000, "max_steps": 20_000}
"""How much of chance the judge and the checker follow in one step. Scores depend on it."""


def every_click(size: int) -> list[str]:
    return [f"click {x} {y}" for y in range(size) for x in range(size)]


class Rules(BaseModel):
    """The calls that an agent has in each phase, and how its test is judged."""

    model_config = ConfigDict(frozen=True)

    explore_calls: int
    masked_frame_calls: int
    change_detection_calls: int
    planning_calls: int
    """The horizon."""
    generated: bool = False
    """The tasks are our generator's: chance is drawn afresh for the test, a change shows with the
    first impossible frame, and a late report soon earns nothing. Otherwise all is as published."""


class _Task(BaseModel):
    model_config = ConfigDict(frozen=True)

    program: str
    seed: int
    """Exploration's."""
    test_seed: int | None = None
    """Given where chance falls differently in the test."""

    @property
    def seed_in_test(self) -> int:
        return self.seed if self.test_seed is None else self.test_seed


class MaskedFrame(_Task):
    family: Literal["masked_frame"] = "masked_frame"
    frames: list[Grid]
    actions: list[str]
    options: list[Grid]
    answer: int
    endings: list[list[str]] | None = None
    """For each option, the last actions that would have led to it, where they are known."""


class ChangeDetection(_Task):
    family: Literal["change_detection"] = "change_detection"
    changed_program: str
    condition: str | None = None
    """True once the change shows. Without one, the frames decide."""
    after_step: int | None = None
    """The last step under the old rule, where it is known."""
    witness: list[str] | None = None
    """Actions whose last shows the change, where they are known."""


class Planning(_Task):
    family: Literal["planning"] = "planning"
    goal: Grid
    mask: list[list[int]]
    witness: list[str] | None = None
    """Actions that reach the goal, where they are known."""

    def cells_wrong(self, grid: Grid) -> int:
        return sum(
            counts and colour != wanted
            for rows in zip(grid, self.goal, self.mask, strict=True)
            for colour, wanted, counts in zip(*rows, strict=True)
        )


Task = MaskedFrame | ChangeDetection | Planning

_TASK: TypeAdapter[Task] = TypeAdapter(Annotated[Task, Field(discriminator="family")])


def dump_task(task: Task) -> bytes:
    return _TASK.dump_json(task)


def load_task(data: bytes) -> Task:
    return _TASK.validate_json(data)
