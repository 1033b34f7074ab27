"""Frames of a played episode, for the player: one rollout, or a few steps of each to rank them by.

The first line describes them. Each step then has {"rollout", "step", "truth"}, and the line of the
transcript that holds the model's frame. That line is passed on as it is, for the browser to decode.
"""

import math
from collections.abc import Iterator
from typing import IO

from worldboard.errors import NotFoundError
from worldboard.limits import MIB
from worldboard.tracks import Case
from worldboard.tracks._footage import as_line, is_call, world_message
from worldboard.tracks._outputs import as_base64
from worldboard.tracks.video._rules import Rules
from worldboard.tracks.video._storage import load_recording, rollout_ids

_ROLLOUT_BYTES = 6 * MIB
_SURVEY_BYTES = 2 * MIB
"""Of true frames. Steps are skipped evenly until they fit."""
_MOST_CALL_BYTES = 24 * MIB


def footage(case: Case, transcript: IO[bytes], part: str) -> Iterator[bytes]:
    """`part` is a rollout's id. If it is empty, every rollout comes, at the scored steps."""
    rules, ids = Rules.model_validate(case.rules), rollout_ids(case.episode)
    if part and part not in ids:
        raise NotFoundError(f"This episode has no rollout {part[:80]!r}. Its first is {ids[0]}.")
    shape, chosen = rules.shape, [part] if part else ids
    first, last = (1, shape.horizon) if part else rules.ranked_steps
    size = len(chosen) * (last - first + 1) * shape.height * shape.width * shape.channels
    every = math.ceil(size / (_ROLLOUT_BYTES if part else _SURVEY_BYTES))
    steps = range(last, first - 1, -every)[::-1]
    public = {}
    if case.episode.split == "dev":
        (file,) = case.files.values()
        public = {each.id: each for each in load_recording(file).rollouts if each.id in chosen}
    yield as_line(
        width=shape.width,
        height=shape.height,
        channels=shape.channels,
        window=rules.window,
        fps=rules.fps,
        every=every,
        last=as_base64(public[part].context[-1]) if part in public else None,
    )
    calls, room = {}, _MOST_CALL_BYTES
    for id, step, call in _first_samples(transcript, until=chosen[-1]):
        # A refused call is followed by another for the same step, which takes its place.
        if id in chosen and step in steps and (room := room - len(call)) >= 0:
            calls[id, step] = call
    for id in chosen:
        for step in steps:
            truth = as_base64(public[id].truth[step - 1]) if public else None
            yield as_line(rollout=id, step=step, truth=truth)
            yield calls.get((id, step), b"")


def _first_samples(transcript: IO[bytes], until: str) -> Iterator[tuple[str, int, bytes]]:
    """Each call for a first sample with its rollout and step, to the end of the rollout `until`."""
    asked: tuple[str, int] | None = None
    for line in transcript:
        if message := world_message(line):
            data = message.get("data", {})
            now = (data["rollout"], data["step"]) if data.get("sample") == 0 else None
            if asked and asked[0] == until and not (now and now[0] == until):
                return
            asked = now
        elif asked and is_call(line):
            yield *asked, line
