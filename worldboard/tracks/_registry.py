"""Finds tracks: the public folders beside this file, and packages with an entry point."""

import importlib
import pkgutil
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from worldboard.errors import DatasetError, NotFoundError
from worldboard.tracks._track import ShippedBenchmark, Track

ENTRY_POINT_GROUP = "worldboard.tracks"


@cache
def all_tracks() -> tuple[Track, ...]:
    built_in = [
        importlib.import_module(f"{__package__}.{module.name}").track
        for module in pkgutil.iter_modules([str(Path(__file__).parent)])
        if module.ispkg and not module.name.startswith("_")
    ]
    return (*built_in, *(entry.load() for entry in entry_points(group=ENTRY_POINT_GROUP)))


def get_track(name: str) -> Track:
    for track in all_tracks():
        if track.name == name:
            return track
    known = ", ".join(track.name for track in all_tracks())
    raise NotFoundError(f"There is no track {name!r}. Use one of: {known}.")


def shipped_benchmarks() -> list[tuple[Track, ShippedBenchmark]]:
    return [(track, shipped) for track in all_tracks() for shipped in track.shipped]


def find_shipped(slug: str) -> tuple[Track, ShippedBenchmark]:
    for track, shipped in shipped_benchmarks():
        if shipped.slug == slug:
            return track, shipped
    known = ", ".join(shipped.slug for _, shipped in shipped_benchmarks())
    raise NotFoundError(f"There is no shipped benchmark {slug!r}. Use one of: {known}.")


def track_for_data(path: Path) -> Track:
    """The track that can read `path`. Raises DatasetError."""
    if not path.exists():
        raise DatasetError(f"{path} does not exist. Give the path of a data set's folder.")
    for track in all_tracks():
        if track.recognises(path):
            return track
    layouts = "; ".join(track.import_layout for track in all_tracks() if track.import_layout)
    raise DatasetError(f"{path} is in no format that Worldboard reads. It reads: {layouts}.")
