"""Finds tracks: the public folders beside this file, and packages with an entry point."""

import importlib
import logging
import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from worldboard.errors import DatasetError, NotFoundError
from worldboard.tracks._track import Aggregation, ShippedBenchmark, Track

ENTRY_POINT_GROUP = "worldboard.tracks"

log = logging.getLogger("worldboard")

_left_out: list[str] = []
"""A sentence for each entry point that gave no track."""
_entry_packages: dict[str, str] = {}
"""By a track's name, the top-level package that its entry point names."""


@cache
def all_tracks() -> tuple[Track, ...]:
    tracks: list[Track] = [
        importlib.import_module(f"{__package__}.{module.name}").track
        for module in pkgutil.iter_modules([str(Path(__file__).parent)])
        if module.ispkg and not module.name.startswith("_")
    ]
    _left_out.clear()
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda each: each.name):
        try:
            tracks.append(_checked(entry.load(), tracks))
        # Another package's bug must not take the site down.
        except (Exception, SystemExit) as error:
            _left_out.append(
                f"The track {entry.name!r} ({entry.value}) is left out: "
                f"{type(error).__name__}: {str(error).rstrip('.')}. Mend or uninstall its package."
            )
            log.warning("%s", _left_out[-1])
        else:
            _entry_packages[tracks[-1].name] = entry.module.partition(".")[0]
    return tuple(tracks)


def get_track(name: str) -> Track:
    for track in all_tracks():
        if track.name == name:
            return track
    known = ", ".join(track.name for track in all_tracks())
    raise NotFoundError(" ".join((f"There is no track {name!r}. Use one of: {known}.", *_left_out)))


def packages_of(track: Track) -> set[str]:
    """The top-level packages that its judge's sandbox needs."""
    own = type(track).__module__.partition(".")[0]
    return {own, _entry_packages.get(track.name, own), *track.judge_packages}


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


def _checked(track: object, others: Sequence[Track]) -> Track:
    if not isinstance(track, Track):
        raise TypeError("the entry point must name an instance of worldboard.tracks.Track")
    for name, kind in (("name", str), ("scorer_version", int), ("aggregation", Aggregation)):
        if not isinstance(getattr(track, name, None), kind):
            raise TypeError(f"its `{name}` is missing, or is no {kind.__name__}")
    slugs = {each.slug for each in track.shipped}
    for other in others:
        if other.name == track.name:
            raise ValueError(f"another track is called {track.name!r}")
        if taken := slugs.intersection(each.slug for each in other.shipped):
            raise ValueError(f"the {other.name} track ships a benchmark called {min(taken)!r}")
    return track
