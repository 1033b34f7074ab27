"""What each game is made of."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from worldboard import _core

NAMES, POLICIES, GAMEPLAY_FIELDS, ACTIONS, _GLOBALS = map(tuple, _core.game_names())

STATE_CHANNELS = 23
GLOBAL_CHANNELS = 17
_FIRST_FIELD_CHANNEL = 5


@dataclass(frozen=True)
class GameInfo:
    name: str
    max_entities: int
    gameplay_fields: tuple[str, ...]
    """Those of `GAMEPLAY_FIELDS` that it uses."""
    gameplay_channels: tuple[int, ...]
    """Where each of them is in a state. A field has the same channel in every game."""
    actions: tuple[str, ...]
    """By channel, and the same in every game."""
    buttons: tuple[str, ...]
    """The actions that it heeds."""
    globals: tuple[str, ...]
    """By channel. The channels after these are 0."""
    entity_types: tuple[str, ...]
    """By type id."""
    scenarios: Mapping[str, str]
    """A sentence for each name."""


@dataclass(frozen=True)
class Slots:
    """The arrays that all of a game's episodes share."""

    registry: NDArray[np.float32]
    type_ids: NDArray[np.int64]
    mutable_mask: NDArray[np.bool_]
    gameplay_mask: NDArray[np.bool_]


@cache
def info(name: str) -> GameInfo:
    """Raises ValueError if there is no such game."""
    kinds, scenarios, heeded, _ = _core.game_spec(name)
    names, counts, _, fields = zip(*kinds, strict=True)
    used = sorted(set().union(*fields))
    return GameInfo(
        name=name,
        max_entities=sum(counts),
        gameplay_fields=tuple(GAMEPLAY_FIELDS[index] for index in used),
        gameplay_channels=tuple(_FIRST_FIELD_CHANNEL + index for index in used),
        actions=ACTIONS,
        buttons=tuple(action for action, on in zip(ACTIONS, heeded, strict=True) if on),
        globals=_GLOBALS,
        entity_types=names,
        scenarios=MappingProxyType(dict(scenarios)),
    )


@cache
def slots(name: str) -> Slots:
    kinds, _, _, registry = _core.game_spec(name)
    _, counts, mutable, fields = zip(*kinds, strict=True)
    type_ids = np.repeat(np.arange(len(kinds), dtype=np.int64), counts)
    masks = np.array([[index in each for index in range(len(GAMEPLAY_FIELDS))] for each in fields])
    return Slots(
        registry=np.array(registry, np.float32).reshape(len(type_ids), -1),
        type_ids=type_ids,
        mutable_mask=np.array(mutable)[type_ids],
        gameplay_mask=masks[type_ids],
    )
