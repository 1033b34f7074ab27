"""Streams each game's test and scenario episodes to the track, which cuts the windows."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from worldboard import states
from worldboard.errors import DatasetError
from worldboard.tracks import Dataset, ImportOptions
from worldboard.tracks._hub import Snapshot
from worldboard.tracks.state._importing._layout import (
    SCORED,
    max_entities,
    meta_beside,
    split_files,
)
from worldboard.tracks.state._importing._settings import Settings
from worldboard.tracks.state._publishing import Source, build

UNNAMED_SCENARIO = "unnamed"

_NUMBERED_WORDS = re.compile(r"([A-Za-z][A-Za-z_/ -]{0,80})[0-9]+")
_FILLERS = ("scenario", "scenarios", "case", "ep", "episode", "test")


@dataclass(frozen=True)
class _Part:
    """One game's episodes in one file."""

    file: Path
    split: str
    census: states.Census


def read(path: Path, options: ImportOptions) -> Dataset:
    """Raises DatasetError."""
    settings = Settings.parse(options.settings)
    games = _survey(path, settings)
    done = count(1)
    total = sum(part.census.episodes for parts in games.values() for part in parts)
    sources, notes = [], []
    for game, parts in sorted(games.items()):
        entities = _entities(game, parts)
        for split in SCORED:
            if chosen := [part for part in parts if part.split == split]:
                held = sum(part.census.episodes for part in chosen)
                taken = min(held, settings.episodes or held)
                if taken < held:
                    notes.append(f"{game} has {taken:,} of its {held:,} {split} episodes.")
                stream = _stream(game, chosen, lambda: options.progress(next(done), total))
                sources.append(
                    Source(game, _spread(stream, taken, held), split == "scenario", entities)
                )
    return build(_title(path), sources, hidden=options.secret is not None, notes=notes)


def _survey(path: Path, settings: Settings) -> dict[str, list[_Part]]:
    """A game is known by its rows' `game_id`, whatever its folder is called."""
    files = split_files(path)
    scored = {file: split for file, split in files.items() if split in SCORED}
    if not scored:
        raise DatasetError(
            f"{path} has no test.parquet and no scenario.parquet, which are what is scored. Add "
            "them, or give one parquet file to score all its episodes."
        )
    folders = {file.parent for file in scored}
    if settings.games is None and (bare := [file for file in files if file.parent not in folders]):
        raise DatasetError(
            f"{bare[0].parent} has {bare[0].name}, but no test.parquet and no scenario.parquet. "
            "Add them, or name the other games with --set games=NAME,NAME."
        )
    games: dict[str, list[_Part]] = defaultdict(list)
    for file, split in scored.items():
        for game, census in states.census(file).items():
            games[game].append(_Part(file, split, census))
    filled = {part.file.parent for parts in games.values() for part in parts}
    if (empty := [file for file in scored if file.parent not in filled]) and not settings.games:
        raise DatasetError(f"{empty[0]} has no episodes. Fill it, or take its folder away.")
    settings.check_games(games)
    return {game: parts for game, parts in games.items() if settings.takes(game)}


def _entities(game: str, parts: Sequence[_Part]) -> int:
    """The slots of every window: meta.json's, as models are built for that many."""
    largest = max(parts, key=lambda part: part.census.most_entities)
    entities, meta = largest.census.most_entities, meta_beside(largest.file)
    stated = max_entities(meta) if meta else None
    if stated and stated < entities:
        raise DatasetError(
            f"{meta} gives max_entities as {stated}, but {largest.file.name} has an episode whose "
            f"num_entities is {entities}. Correct the one that is wrong."
        )
    return stated or entities


def _stream(
    game: str, parts: Sequence[_Part], on_episode: Callable[[], None]
) -> Iterator[states.Trajectory]:
    seen: dict[str, Path] = {}
    for part in parts:
        for trajectory in states.read(part.file, game):
            if first := seen.get(trajectory.episode_id):
                raise DatasetError(
                    f"{part.file}, episode {trajectory.episode_id}, column episode_id: "
                    f"{'an earlier row' if first == part.file else first} has the same id. "
                    "Give each episode of a game its own, or remove the copy."
                )
            seen[trajectory.episode_id] = part.file
            on_episode()
            if part.split == "scenario" and trajectory.scenario is None:
                trajectory = replace(trajectory, scenario=_scenario_in(trajectory))
            yield trajectory


def _scenario_in(trajectory: states.Trajectory) -> str:
    """What an id such as pong_wall_bounce_007 says, besides its game and its number."""
    found = _NUMBERED_WORDS.fullmatch(trajectory.episode_id)
    # A last word that runs into the number may be the start of a hash.
    words = re.split("[_/ -]", found[1])[:-1] if found else []
    fillers = ("", trajectory.game.lower(), *_FILLERS)
    return "_".join(word for word in words if word.lower() not in fillers) or UNNAMED_SCENARIO


def _spread(
    trajectories: Iterator[states.Trajectory], taken: int, held: int
) -> Iterator[states.Trajectory]:
    """From all over the file, since it may be sorted by scenario or policy."""
    # Even steps would keep meeting the same scenario where scenarios take turns.
    shuffled = sorted(range(held), key=lambda index: hashlib.sha256(b"%d" % index).digest())
    picked = frozenset(shuffled[:taken])
    return (each for index, each in enumerate(trajectories) if index in picked)


def _title(path: Path) -> str:
    if snapshot := Snapshot.cached_at(path):
        return snapshot.repository
    return path.stem if path.is_file() else path.resolve().name
