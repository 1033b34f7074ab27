"""Finds the scientist for a world, and has it report and answer."""

import importlib
from typing import Any

from worldboard.agent import Episode


def new_scientist(episode: Episode) -> Any:
    """It believes the manual until it observes something else. Call it before the first call."""
    can_refuse = any(tool["name"] == "unprovable" for tool in episode.tool_schemas)
    world = importlib.import_module("alien_logic" if can_refuse else "alien_code")
    return world.Scientist(episode.data["manual"], episode.data["examples"])


def answer_tasks(episode: Episode, scientist: Any) -> None:
    while episode.phase == "report":
        episode.call("report", rules=scientist.report())
    while episode.phase == "answer":
        source = scientist.answer(episode.data["task"])
        if source is None and "unprovable" in episode.tools:
            episode.call("unprovable")
        else:
            episode.call("answer", source=source or "")
