"""One shipped world in the gallery: its preview, free play and what varies in it."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from worldboard.autumn import World
from worldboard.errors import InputError
from worldboard.protocol import Json
from worldboard.tracks import Exhibit, Survey
from worldboard.tracks.worldtest._catalogue import WorldFile
from worldboard.tracks.worldtest._hints import Vary, hints
from worldboard.tracks.worldtest._showcase._survey import surveys
from worldboard.tracks.worldtest._task import PLAIN_ACTIONS
from worldboard.tracks.worldtest._variation import vary

_PREVIEW_STEPS = 120
_CLICK_SHARE = 0.3
_MOST_STEPS = 2000


class _Roam(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    variant: int = Field(ge=0, lt=2**31)
    """0 is the world as it is written."""
    actions: list[str] = Field(max_length=_MOST_STEPS)


class WorldExhibit(Exhibit):
    def __init__(self, file: WorldFile) -> None:
        size = World(file.source).size
        self.name = file.name
        self.caption = f"{size}\N{MULTIPLICATION SIGN}{size}"
        self.kind = "with chance" if file.stochastic else "without chance"
        self.rules = file.rules
        self.source = file.source
        self.variation = tuple(_variation(file.source))

    def random_play(self) -> tuple[World, list[str], NDArray[np.uint8]]:
        """The world at its end, the actions, and the frames from the start."""
        world = World(self.source)
        actions = _random_actions(world.size, Random(self.name))
        return world, actions, np.concatenate([[world.frame()], world.rollout(actions)])

    def preview(self) -> Json:
        """Each frame is its changes from the last, as [cell, colour, cell, colour, ...]."""
        world, actions, frames = self.random_play()
        changes, shown = [], np.zeros(world.size**2, np.uint8)
        for frame in frames.reshape(len(frames), -1):
            cells = np.flatnonzero(frame != shown)
            changes.append(np.column_stack([cells, frame[cells]]).ravel().tolist())
            shown = frame
        # The engine's palette holds every string of the program, fields' names too.
        used = {int(index): world.palette[index] for index in (0, *np.unique(frames))}
        return {
            "size": world.size,
            "palette": used,
            "actions": actions,
            "changes": changes,
            "mostSteps": _MOST_STEPS,
        }

    def roam(self, request: bytes) -> Json:
        try:
            asked = _Roam.model_validate_json(request)
        except ValidationError:
            raise InputError(
                'The body is no play. Send {"variant": 0, "actions": ["left"]}, with at most '
                f"{_MOST_STEPS} actions."
            ) from None
        source = vary(self.source, Random(asked.variant)) if asked.variant else self.source
        world = World(source)
        for action in asked.actions:
            world.step(action)
        return {"grid": world.render(), "step": len(asked.actions)}

    def surveys(self) -> Sequence[Survey]:
        return surveys(self.source)


def _random_actions(size: int, rng: Random) -> list[str]:
    actions: list[str] = []
    while len(actions) < _PREVIEW_STEPS:
        if rng.random() < _CLICK_SHARE:
            actions.append(f"click {rng.randrange(size)} {rng.randrange(size)}")
        else:
            # In runs, as a walker that turns at every step gets nowhere.
            actions += [rng.choice(PLAIN_ACTIONS)] * rng.randint(1, 3)
    return actions[:_PREVIEW_STEPS]


def _variation(source: str) -> Iterator[str]:
    for hint in hints(source):
        named = hint.form.items[1].atom if hint.form.head == "=" else None
        if isinstance(hint, Vary):
            choices = " or ".join(f"`{value}`" for value in hint.written)
            yield f"`{named}` is drawn from {choices}."
        else:
            what = f"`{named}` is" if named else "Some things are"
            columns, rows = (f"`{span[0]}..{span[-1]}`" for span in (hint.columns, hint.rows))
            yield f"{what} placed anew, in columns {columns} and rows {rows}."
    yield "The four arrow keys are shuffled, and the colours are drawn anew."
