"""The benchmark's two splits."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from worldboard import games
from worldboard.tracks import PUBLIC_SECRET, Dataset
from worldboard.tracks._dice import Dice
from worldboard.tracks.video._arcade._filming import film_twins
from worldboard.tracks.video._arcade._games import film_game_twins
from worldboard.tracks.video._arcade._scenes import SCENES
from worldboard.tracks.video._dataset import Shelf, episodes_of, public_dataset
from worldboard.tracks.video._rollouts import Recording

# Of each scene, which makes 64 rollouts. Each costs a container's start, so it holds two pairs.
RECORDINGS = 16

_DESCRIPTION = (
    "Predict 20 frames from 4 and the actions, in eight arcade games, and as a steered body pushes "
    "pucks, carries a load or passes a tunnel. Every context comes with two futures, some of which "
    "fail or hide an object. "
    "The scenes are from simulators of our own, so scores are not comparable with any paper's."
)


def make(secret: bytes | None) -> Dataset:
    """The window is found on `dev`, so that the rules are the same on every site."""
    public = _public()
    if secret is None:
        return public
    files = dict(public.files)
    shelf = Shelf(files)
    table = shelf.table([shelf.add(each) for each in recordings(secret, "test")])
    return replace(public, episodes=(*public.episodes, *episodes_of(table, "test")), files=files)


def recordings(secret: bytes, split: str, count: int = RECORDINGS) -> Iterator[Recording]:
    for kind in SCENES:
        for run in range(count):
            dice = Dice(secret, "video-arcade", split, kind.name, run)
            rollouts = [
                rollout
                for name, troubled in zip("ab", dice.shuffled([False, True]), strict=True)
                for rollout in film_twins(name, kind.set_up(dice, troubled), dice)
            ]
            yield Recording(kind.name, tuple(rollouts))
    for game in games.NAMES:
        for run in range(count):
            dice = Dice(secret, "video-arcade", split, game, run)
            pairs = [film_game_twins(name, games.info(game), dice) for name in "ab"]
            yield Recording(game, (*pairs[0], *pairs[1]))


@cache
def _public() -> Dataset:
    return public_dataset("Video arcade", _DESCRIPTION, recordings(PUBLIC_SECRET, "dev"))
