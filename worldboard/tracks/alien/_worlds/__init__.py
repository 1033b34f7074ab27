"""The two kinds of alien world. Each loads on demand, so that listing the tracks stays quick."""

import hashlib
import hmac
import json
from functools import lru_cache
from typing import Literal

from worldboard.tracks import PUBLIC_SECRET
from worldboard.tracks.alien._worlds._world import Example, Question, Rule, Task, World

__all__ = [
    "TITLES",
    "Example",
    "Question",
    "Rule",
    "Task",
    "World",
    "WorldName",
    "dev_world",
    "draw_world",
    "key_from",
    "world_class",
]

WorldName = Literal["code", "logic"]
TITLES: dict[WorldName, str] = {"code": "AlienCode", "logic": "AlienLogic"}


def world_class(name: WorldName) -> type[World]:
    if name == "code":
        from worldboard.tracks.alien._worlds.code import CodeWorld

        return CodeWorld
    from worldboard.tracks.alien._worlds.logic import LogicWorld

    return LogicWorld


def draw_world(name: WorldName, secret: bytes, *labels: object) -> World:
    message = json.dumps({"alien world": [name, *labels]}, sort_keys=True).encode()
    return world_class(name).draw(hmac.digest(secret, message, "sha256"))


@lru_cache
def dev_world(name: WorldName) -> World:
    return draw_world(name, PUBLIC_SECRET)


def key_from(frozen: bytes, *labels: object) -> bytes:
    """As hidden as the world. An HMAC would not be: it keys on the digest that a manifest shows."""
    return hashlib.sha256(json.dumps(labels).encode() + frozen).digest()
