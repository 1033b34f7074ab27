"""One episode of a game: a row of the published format."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A side is a number, the episode's frames or its entities.
FRAMES, ENTITIES = "num_frames", "num_entities"

SHAPES: dict[str, tuple[str | int, ...]] = {
    "registry": (ENTITIES, 34),
    "states": (FRAMES, ENTITIES, 23),
    "actions": (FRAMES, 7),
    "globals": (FRAMES, 17),
    "terminals": (FRAMES,),
    "mutable_mask": (ENTITIES,),
    "gameplay_mask": (ENTITIES, 14),
}
"""The tensors that models see or are scored on."""

EXTRAS = ("action_masks", "global_masks", "rewards", "type_ids", "slot_ids")
"""The format fixes no shape for these, and they are kept as they come."""

TENSORS = (*SHAPES, *EXTRAS)

_SCENARIO_IDS = (
    re.compile(r"scenario_(?P<name>.+?)_(case_\d+|data_ep_\w+)"),
    re.compile(r"scenario_(?P<name>.+?)_\d+"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Trajectory:
    """T frames of N entities. `actions[t]` leads from `states[t]` to `states[t + 1]`."""

    game: str
    episode_id: str
    registry: NDArray[np.float32]
    """[N, 34]: what never changes about each entity."""
    states: NDArray[np.float32]
    """[T, N, 23]: x, y, alive, the velocity, and gameplay fields from channel 5."""
    actions: NDArray[np.float32]
    globals: NDArray[np.float32]
    terminals: NDArray[np.bool_]
    mutable_mask: NDArray[np.bool_]
    gameplay_mask: NDArray[np.bool_]
    action_masks: NDArray[Any] | None = None
    global_masks: NDArray[Any] | None = None
    rewards: NDArray[Any] | None = None
    type_ids: NDArray[Any] | None = None
    slot_ids: NDArray[Any] | None = None
    scenario: str | None = None
    """The situation that the episode stages."""
    key_frame: int | None = None
    """The frame at which the staged event happens, if it is known."""

    @property
    def num_frames(self) -> int:
        return int(self.states.shape[0])

    @property
    def num_entities(self) -> int:
        return int(self.states.shape[1])


def scenario_id(scenario: str, index: int) -> str:
    """The published scripts know a scenario only by this form of id."""
    return f"scenario_{scenario}_case_{index:05}"


def scenario_of(episode_id: str) -> str | None:
    matches = (form.fullmatch(episode_id) for form in _SCENARIO_IDS)
    return next((match["name"] for match in matches if match), None)
