"""Writes a benchmark.toml to start from."""

import re
from pathlib import Path

from worldboard.errors import ConflictError, InputError
from worldboard.publishing._file import FILE_NAME, NAMES
from worldboard.tracks import Track

_USUAL_NAME = "my-benchmark"
_TOP = """\
# A benchmark for Worldboard. Take the # off a line to use it. To see whether it can rank:
#     worldboard benchmark import {file} --dry-run

name = "{name}"  # In addresses: lower-case letters, digits, - _ and .
# title = "My benchmark"
# description = "What it measures, in a few sentences."
# source = "Whose data it is, and under what licence."

{data}
# hidden = true  # Without it, anyone can download the data, with the answers.
{runs}# baselines = true  # Put the track's baselines on its board.

# closes_at = "2099-06-30 23:59 AoE"  # UTC, unless a zone follows.
# daily_quota = 5  # A team's submissions in any 24 hours.
# total_quota = 50
# seal = true  # Draw the tasks again, for scores that nobody sees until it closes.
# sealed_from = "held-out"  # Or seal data of your own.
# conditions = ["all"]  # Extra conditions that every submission plays, if the track has any.

[limits]  # Of one episode, in place of the track's own.
# memory_mib = 4096
# cpus = 2
# reply_seconds = 30
# episode_seconds = 600
"""
_DATA = (
    'data = "."  # A folder, file or archive, from this file\'s folder. Or a hub id: owner/name.'
)
_RUNS = "# runs = 5  # Of each task. More runs tell smaller leads from luck.\n"


def write_template(path: Path, track: Track | None = None) -> Path:
    """`path` is the file, or its folder. Overwrites nothing. Raises InputError."""
    file = path if path.suffix.lower() == ".toml" and not path.is_dir() else path / FILE_NAME
    stem = file.resolve().parent.name if file.name.lower() in NAMES else file.stem
    name = re.sub(r"[^a-z0-9]+", "-", stem.lower()).strip("-")[:64] or _USUAL_NAME
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        if file.exists():
            raise ConflictError(f"{file} exists already. Edit it, or name another folder.")
        file.write_text(template_text(name, track), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}. Name another.") from None
    return file


def template_text(name: str = _USUAL_NAME, track: Track | None = None) -> str:
    is_plan = track is not None and track.draws_its_data
    data = "" if is_plan else _DATA
    if track is not None and not is_plan:
        data = f'track = "{track.name}"\n{data}'
    runs = _RUNS if track is None or track.takes_runs else ""
    text = _TOP.format(file=FILE_NAME, name=name, data=data, runs=runs).replace("\n\n\n", "\n\n")
    if track is None:
        return f"{text}\n[settings]  # The track's own. `--track NAME` writes them here.\n"
    if not (is_plan or track.import_settings):
        return text
    lines = (f"# {key} =  # {about}\n" for key, about in track.import_settings.items())
    return f"{text}\n[{track.name if is_plan else 'settings'}]\n{''.join(lines)}"
