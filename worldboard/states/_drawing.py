"""Which episode of a game stands at each place of each split."""

import hmac
import json

from worldboard.errors import InputError
from worldboard.states._trajectory import TENSORS, Trajectory, scenario_id

USUAL = {"train": 10_000, "val": 3_000, "test": 3_000, "scenario": 3_000}
"""The published splits, with the episodes in each."""

_PUBLIC_SECRET = b"worldboard public game states"


def draw(game: str, split: str, index: int, secret: bytes | None = None) -> Trajectory:
    """The same on every machine. Without a secret, it is the public data.

    Any name serves as a split, and gives episodes of its own. `scenario` stages the game's
    scenarios in turn.
    """
    from worldboard import games

    check_game(game)
    scenario, episode_id = None, f"{game}_{split}_{index:05}"
    if split == "scenario":
        scenarios = list(games.info(game).scenarios)
        scenario = scenarios[index % len(scenarios)]
        episode_id = scenario_id(scenario, index)
    played = games.play(game, seed(secret, game, split, int(index)), scenario=scenario)
    return Trajectory(
        game=game,
        episode_id=episode_id,
        scenario=scenario,
        key_frame=played.key_frame,
        **{name: getattr(played, name) for name in TENSORS},
    )


def seed(secret: bytes | None, *labels: str | int) -> int:
    """128 bits, so that nobody finds a hidden episode by trying seeds until its context fits."""
    key = _PUBLIC_SECRET if secret is None else secret
    return int.from_bytes(hmac.digest(key, json.dumps(labels).encode(), "sha256")[:16], "big")


def check_game(game: str) -> None:
    from worldboard import games

    if game not in games.NAMES:
        raise InputError(f"There is no game {game!r}. Choose one of: {', '.join(games.NAMES)}.")
