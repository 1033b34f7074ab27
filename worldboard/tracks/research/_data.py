"""A task's data, drawn when it is needed: public episodes to learn from, and windows to score."""

import hashlib
import io
from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from pathlib import Path

import numpy as np

from worldboard import games, states
from worldboard.states import Trajectory
from worldboard.states._windows import CONTEXT, Windows, cut
from worldboard.tracks.research._programs.score import SCORED, SCORED_STEPS, TRUTH
from worldboard.tracks.research._rules import Rules, Terms

VALIDATION_WINDOWS = "val_windows.npz"
_FINGERPRINTED_EPISODES = 4


@cache
def fingerprint(game: str) -> str:
    return hashlib.sha256(
        b"".join(
            array.tobytes()
            for array in arrays_of(windows(game, "train", _FINGERPRINTED_EPISODES, None)).values()
        )
    ).hexdigest()[:16]


def check_unchanged(game: str, rules: Rules) -> None:
    if rules.fingerprints[game] != fingerprint(game):
        raise RuntimeError(
            f"This version was made with another {game} than this release of Worldboard plays. "
            "Import it again, or run the release that made it."
        )


def windows(game: str, split: str, size: int, key: bytes | None) -> Windows:
    """One from each episode, so that no context shows another window's future."""
    drawn: Iterator[Trajectory] = (states.draw(game, split, index, key) for index in count())
    long_enough = (each for each in drawn if each.num_frames > CONTEXT)
    return cut(islice(long_enough, size), games.info(game).max_entities)


def arrays_of(batch: Windows) -> dict[str, np.ndarray]:
    """With the truth, as `score.py` reads them."""
    truth = batch.truth
    scored = truth.reached[:, SCORED_STEPS, None] & truth.scored[:, None]
    return {**batch.inputs(), TRUTH: truth.states[:, SCORED_STEPS], SCORED: scored}


def packed(arrays: dict[str, np.ndarray], *, compressed: bool = True) -> bytes:
    file = io.BytesIO()
    (np.savez_compressed if compressed else np.savez)(file, allow_pickle=False, **arrays)
    return file.getvalue()


def public_name(game: str, rules: Rules) -> str:
    sizes = (rules.train_episodes, rules.val_episodes, _validation_windows(rules))
    return "-".join(map(str, (game, *sizes, rules.fingerprints[game])))


def provide(name: str, rules: Rules, folder: Path) -> None:
    game = name.partition("-")[0]
    check_unchanged(game, rules)
    write_public(game, rules, folder)


def write_public(game: str, terms: Terms, folder: Path) -> None:
    sizes = {"train": terms.train_episodes, "val": terms.val_episodes}
    states.generate(game, folder, episodes=sizes)
    validation = windows(game, "val", _validation_windows(terms), None)
    (folder / VALIDATION_WINDOWS).write_bytes(packed(arrays_of(validation)))


def _validation_windows(terms: Terms) -> int:
    return min(terms.val_episodes, terms.windows)
