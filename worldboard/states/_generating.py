"""Writes a game's folder: its splits and meta.json."""

import json
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from itertools import count
from pathlib import Path
from typing import Any

from worldboard._cores import usable_cores
from worldboard.errors import ConflictError, DatasetError, InputError
from worldboard.states._drawing import USUAL, check_game, draw, seed
from worldboard.states._reading import opened
from worldboard.states._trajectory import SHAPES, Trajectory
from worldboard.states._writing import replacing, write

META = "meta.json"

_RECIPE = "worldboard.recipe"
_GENERATOR = "worldboard"


def generate(
    game: str,
    folder: str | os.PathLike[str],
    *,
    episodes: Mapping[str, int] = USUAL,
    secret: bytes | None = None,
    progress: Callable[[int, int], None] = lambda _done, _total: None,
    overwrite: bool = False,
) -> None:
    """Write the splits that `episodes` names, then meta.json.

    `progress` is told of episodes, from other threads.
    Raises ConflictError, before it writes anything, if that would replace other data.
    """
    folder = Path(folder)
    check_room(game, folder, episodes=episodes, secret=secret, overwrite=overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    done, total = count(1), sum(episodes.values())
    stopping, one_at_a_time = threading.Event(), threading.Lock()

    def played(split: str) -> Iterator[Trajectory]:
        for index in range(episodes[split]):
            if stopping.is_set():
                raise CancelledError
            yield draw(game, split, index, secret)
            with one_at_a_time:
                progress(next(done), total)

    def write_split(split: str) -> None:
        recipe = json.dumps(_recipe(game, split, episodes[split], secret))
        write(folder / f"{split}.parquet", played(split), metadata={_RECIPE: recipe})

    # Compressing costs more than playing, so threads share out files rather than episodes.
    with ThreadPoolExecutor(min(len(USUAL), usable_cores())) as pool:
        try:
            for written in as_completed([pool.submit(write_split, split) for split in episodes]):
                written.result()
        finally:
            stopping.set()
    with replacing(folder / META) as file:
        file.write(f"{json.dumps(_meta(game, folder), indent=2)}\n".encode())


def check_room(
    game: str, folder: Path, *, episodes: Mapping[str, int], secret: bytes | None, overwrite: bool
) -> None:
    """Raises what `generate` would refuse."""
    check_game(game)
    for split, size in episodes.items():
        if split not in USUAL:
            raise InputError(f"There is no split {split!r}. Choose from: {', '.join(USUAL)}.")
        if size < 0:
            raise InputError(f"{split} cannot have {size} episodes. Give 0 or more.")
    if folder.exists() and not folder.is_dir():
        raise ConflictError(f"{folder} is a file. Name a folder.")
    if overwrite:
        return
    taken = [
        path
        for split, size in episodes.items()
        if (path := folder / f"{split}.parquet").exists()
        and _recipe_of(path) != _recipe(game, split, size, secret)
    ]
    if (folder / META).exists() and not _is_our_meta(folder / META, game):
        taken.append(folder / META)
    if taken:
        raise ConflictError(
            f"{taken[0]} holds other data: another game, seed or count, or none of ours. "
            "Name another folder, or replace it with --overwrite."
        )


def _recipe(game: str, split: str, size: int, secret: bytes | None) -> dict[str, Any]:
    return {"game": game, "split": split, "episodes": size, "draw": f"{seed(secret, _RECIPE):x}"}


def _recipe_of(path: Path) -> Any:
    try:
        with opened(path) as file:
            return json.loads((file.metadata.metadata or {}).get(_RECIPE.encode(), "{}"))
    except DatasetError:
        return {}


def _is_our_meta(path: Path, game: str) -> bool:
    try:
        meta = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    ours = isinstance(meta, dict) and meta.get("generator") == _GENERATOR
    return ours and meta.get("game_id") == game


def _meta(game: str, folder: Path) -> dict[str, Any]:
    from worldboard import games

    info = games.info(game)
    recipes = {split: _recipe_of(folder / f"{split}.parquet") for split in USUAL}
    return {
        "game_id": game,
        "generator": _GENERATOR,
        "max_entities": info.max_entities,
        "registry_dim": SHAPES["registry"][-1],
        "state_dim": SHAPES["states"][-1],
        "action_dim": SHAPES["actions"][-1],
        "global_dim": SHAPES["globals"][-1],
        **{
            f"num_{split}": recipe["episodes"]
            for split, recipe in recipes.items()
            if recipe.get("game") == game
        },
        "gameplay_fields": list(info.gameplay_fields),
        "gameplay_channels": list(info.gameplay_channels),
        "actions": list(info.actions),
        "globals": list(info.globals),
        "entity_types": list(info.entity_types),
        "scenarios": dict(info.scenarios),
    }
