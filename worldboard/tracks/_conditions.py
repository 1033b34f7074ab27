"""Choosing a version's extra conditions, and what the episodes of one inherit."""

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from worldboard.errors import InputError
from worldboard.tracks._dataset import EVERY_CONDITION, Episode, Manifest
from worldboard.tracks._registry import get_track
from worldboard.tracks._track import Played, Track

if TYPE_CHECKING:
    from worldboard.schemas import Outcome


def choose_conditions(manifest: Manifest, given: Iterable[str]) -> list[str]:
    """In the manifest's order. Raises InputError."""
    return chosen_among([each.name for each in manifest.offered_conditions()], given)


def chosen_among(known: Sequence[str], given: Iterable[str]) -> list[str]:
    """Each of `given` is names with commas between them, or "all". Raises InputError."""
    names = [name for text in given for name in re.split(r"[\s,]+", text) if name]
    for name in names:
        if name not in (*known, EVERY_CONDITION):
            raise InputError(f"There is no condition {name[:40]!r}. {_advice(known)}")
    return [name for name in known if name in names or EVERY_CONDITION in names]


def inheritance_of(track: Track, episode: Episode, ranked: Played) -> bytes:
    """For an episode whose condition `inherits`. `ranked` is in the manifest's order."""
    _, outcome = ranked[track.inherits_from(episode, ranked)]
    return base64.b64decode(outcome.bequest)


def inheritance_at(manifest: Manifest, position: int, outcomes: Mapping[int, "Outcome"]) -> bytes:
    """For any episode. If it inherits, `outcomes` holds all the ranked ones."""
    if not manifest.inherits(position):
        return b""
    episode = manifest.episodes[position]
    ranked = [(manifest.episodes[at], outcomes[at]) for at in manifest.positions(episode.split)]
    return inheritance_of(get_track(manifest.track), episode, ranked)


def _advice(known: Sequence[str]) -> str:
    if not known:
        return "This benchmark has no extra conditions, so leave it out."
    return f"Use any of: {', '.join(known)}; or {EVERY_CONDITION}."
