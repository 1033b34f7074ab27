"""The first windows of a played batch, for the player.

The first line describes the batch, and a line follows for each window. Then each call that the
judge took comes after {"answers": INDEX}, as it is in the transcript, for the browser to decode.
"""

from collections.abc import Iterator
from typing import IO

import numpy as np

from worldboard import games
from worldboard.games._info import slots
from worldboard.states._windows import SCORED_CHANNELS, Windows
from worldboard.tracks import Case
from worldboard.tracks._footage import as_line, is_call, world_message
from worldboard.tracks._outputs import as_base64
from worldboard.tracks.state._storage import Label, load

_MOST_SLOTS = 64 * 52
"""Over the windows that are sent."""
_USUAL_HALF_SIZE = 0.015
_HALF_SIZE_IN_STATE, _HALF_SIZE_IN_REGISTRY = slice(21, 23), slice(27, 29)


def footage(case: Case, transcript: IO[bytes], _part: str) -> Iterator[bytes]:
    label = Label.of(case.episode)
    ids = label.ids[: max(1, _MOST_SLOTS // max(1, label.entities))]
    windows = load(*case.files.values()) if case.files else None
    yield as_line(entities=label.entities, windows=len(label.ids))
    for row, id in enumerate(ids):
        yield as_line(id=id, **(_scene(case.episode.family, windows, row) if windows else {}))
    for index, call in _taken_calls(transcript):
        if index >= len(ids):
            break
        yield as_line(answers=index)
        yield call


def _scene(game: str, windows: Windows, row: int) -> dict[str, object]:
    truth, steps = windows.truth, int(windows.truth.reached[row].sum())
    frames = np.concatenate([windows.states[row, ..., :SCORED_CHANNELS], truth.states[row, :steps]])
    sizes = np.full((windows.entities, 2), _USUAL_HALF_SIZE, np.float32)
    # Only of our own games is it known which channels hold a size.
    if game in games.NAMES and np.array_equal(windows.registry[row], slots(game).registry):
        last = windows.states[row, -1]
        usual = windows.registry[row, :, _HALF_SIZE_IN_REGISTRY]
        sizes = np.where(last[:, 2:3] > 0.5, last[:, _HALF_SIZE_IN_STATE], usual)
    return {
        "scenario": windows.scenarios[row],
        "frames": as_base64(frames),
        "sizes": as_base64(sizes),
        "scored": truth.scored[row].tolist(),
        "ends": bool(truth.terminals[row].any()),
    }


def _taken_calls(transcript: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Those after which the judge asked about a later window, or ended."""
    asked, call = 0, None
    for line in transcript:
        if message := world_message(line):
            now = message.get("data", {}).get("index")
            if call and now != asked:
                yield asked, call
            asked, call = now or 0, None
        else:
            call = line if is_call(line) else None
