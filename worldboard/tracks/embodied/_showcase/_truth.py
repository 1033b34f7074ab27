"""What a replay shows beyond what the agent saw. The agent's own lines are never decoded here."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import IO

from worldboard.errors import InputError
from worldboard.tracks import Case
from worldboard.tracks._footage import as_line, world_message
from worldboard.tracks.embodied._scenario import Place, Scenario

_STEP = re.compile(r"(-?[0-9]{1,4}),(-?[0-9]{1,4})")


def truth(case: Case, transcript: IO[bytes], part: str) -> Iterator[bytes]:
    """One line, or none if the episode is hidden.

    A step that used the last call has no reply in the transcript. `part` gives it as "EAST,NORTH".
    """
    for file in case.files.values():
        scenario = Scenario.model_validate_json(file)
        world = scenario.world()
        for step in _steps_taken(transcript):
            world.step(step)
        try:
            last_taken = world.step(_parse(part)) is None if part else None
        except ValueError as error:
            raise InputError(str(error)) from None
        stops = accumulate(scenario.witness, lambda a, b: (a[0] + b[0], a[1] + b[1]))
        line = {
            "things": [
                {"tree": tree, "kind": kind, "ends": [start, end], "radius": radius}
                for tree, kind, (start, end, radius) in world.obstacles()
            ],
            "route": [(0, 0), *stops],
            "shortest": scenario.shortest_mm,
            "feller": scenario.feller,
            "last_taken": last_taken,
            "walked": world.walked_mm,
            "across": world.is_across,
        }
        yield as_line(**line)


def _steps_taken(transcript: IO[bytes]) -> Iterator[Place]:
    for line in transcript:
        if message := world_message(line):
            reply = message.get("data", {})
            if reply.get("accepted") and message["error"] is None:
                yield reply["east_mm"], reply["north_mm"]


def _parse(part: str) -> Place:
    if not (step := _STEP.fullmatch(part)):
        raise ValueError(
            f"{part[:40]!r} is no step. Give millimetres east and north, as in 0,-500."
        )
    return int(step[1]), int(step[2])
