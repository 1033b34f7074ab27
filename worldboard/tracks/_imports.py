"""From what an organiser typed to a data set's folder, and to the options that its track takes."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from worldboard._plurals import plural
from worldboard.errors import DatasetError
from worldboard.tracks._hub import is_hub_id
from worldboard.tracks._registry import all_tracks, get_track
from worldboard.tracks._track import ImportOptions, Progress, Track


def fetch_data(hub_id: str, track: str | None = None) -> Path:
    """By that track, or the first that knows the data. Raises InputError."""
    if hub_id and Path(hub_id).exists():
        raise DatasetError(f"{hub_id} is a path on the server. Give a hub id, as in owner/name.")
    tracks = all_tracks() if track is None else [get_track(track)]
    for each in tracks:
        if path := each.fetch(hub_id):
            return path
    if not is_hub_id(hub_id):
        raise DatasetError(
            f"{hub_id} does not exist. Give the path of a data set's folder, or a hub id such as "
            "owner/name."
        )
    fetching = [each for each in tracks if type(each).fetch is not Track.fetch]
    layouts = "".join(f"\n    {each.name}: {each.import_layout}" for each in fetching)
    advice = f"Give one of:{layouts}" if layouts else "Download it, and give its folder."
    raise DatasetError(f"The hub's data set {hub_id} is in no format that can be fetched. {advice}")


def import_options(
    track: Track, runs: int | None, settings: Mapping[str, str], progress: Progress
) -> ImportOptions:
    """Raises DatasetError for whatever the track would ignore."""
    if runs is not None and not track.takes_runs:
        raise DatasetError(
            f"The {track.name} track repeats no task: the data decides how many "
            f"{plural(track.aggregation.unit)} each has. Leave out the number of runs."
        )
    spellings = {_usual(name): name for name in track.import_settings}
    settings = {spellings.get(_usual(name), name): value for name, value in settings.items()}
    if unknown := sorted(settings.keys() - track.import_settings.keys()):
        known = "".join(f"\n    {name}: {what}" for name, what in track.import_settings.items())
        advice = f"It has:{known}" if known else "It has none, so leave them out."
        for close in get_close_matches(unknown[0], list(track.import_settings), 1):
            advice = f"Did you mean `{close}`? {advice}"
        raise DatasetError(f"The {track.name} track has no setting {unknown[0][:40]!r}. {advice}")
    return ImportOptions(
        runs or ImportOptions.runs, progress=progress, settings=settings, runs_given=bool(runs)
    )


def _usual(name: str) -> str:
    return name.lower().replace("-", "_")
