"""From what an organiser typed to a data set's folder, and to the options that its track takes."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from worldboard._plurals import plural
from worldboard.errors import DatasetError
from worldboard.tracks._registry import all_tracks
from worldboard.tracks._track import ImportOptions, Progress, Track


def locate_data(text: str) -> Path:
    """A path that exists, or else a hub id. Raises DatasetError."""
    return Path(text) if text and Path(text).exists() else fetch_data(text)


def fetch_data(hub_id: str) -> Path:
    """Never a path on this machine. Raises DatasetError."""
    if hub_id and Path(hub_id).exists():
        raise DatasetError(f"{hub_id} is a path on the server. Give a hub id, as in owner/name.")
    for track in all_tracks():
        if path := track.fetch(hub_id):
            return path
    raise DatasetError(
        f"{hub_id} does not exist. Give the path of a data set's folder, or a hub id such as "
        "owner/name."
    )


def import_options(
    track: Track, runs: int | None, settings: Mapping[str, str], progress: Progress
) -> ImportOptions:
    """Raises DatasetError for whatever the track would ignore."""
    if runs is not None and not track.takes_runs:
        raise DatasetError(
            f"The {track.name} track repeats no task: the data decides how many "
            f"{plural(track.aggregation.unit)} each has. Leave out the number of runs."
        )
    if unknown := sorted(settings.keys() - track.import_settings.keys()):
        known = "".join(f"\n    {name}: {what}" for name, what in track.import_settings.items())
        advice = f"It has:{known}" if known else "It has none, so leave them out."
        for close in get_close_matches(unknown[0], list(track.import_settings), 1):
            advice = f"Did you mean `{close}`? {advice}"
        raise DatasetError(f"The {track.name} track has no setting {unknown[0][:40]!r}. {advice}")
    return ImportOptions(
        runs or ImportOptions.runs, progress=progress, settings=settings, runs_given=bool(runs)
    )
