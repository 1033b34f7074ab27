"""The contract that every track keeps, as a check for its author's tests."""

import json
import operator
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from worldboard import stats
from worldboard.errors import WorldboardError
from worldboard.judge._episode import play
from worldboard.protocol import AgentLost, Json
from worldboard.tracks import (
    Case,
    Dataset,
    Episode,
    ShippedBenchmark,
    Split,
    Track,
    get_track,
)

__all__ = ["ContractError", "check_benchmark", "check_track"]

_IDLE_ANSWERS = {
    "quits": {"tool": "quit"},
    "calls no real tool": {"tool": "no such tool"},
    "crashes": AgentLost("Gone."),
}


class ContractError(WorldboardError, AssertionError):
    """It has a line for each promise that is broken."""


def check_track(track: Track | str) -> None:
    """Check an installed track, and each of its shipped benchmarks that is quick to make.

    No sandbox is used, so `worldboard run` is the check of its kits and `judge_packages`.
    Raises ContractError, NotFoundError if it is not installed, and whatever the track raises.
    """
    track = get_track(track if isinstance(track, str) else track.name)
    faults = list(_faults_of_track(track))
    for shipped in track.shipped:
        if not faults and not shipped.make_slowly:
            faults += _faults_of_benchmark(track, shipped)
    _report(track, faults)


def check_benchmark(track: Track, shipped: ShippedBenchmark) -> None:
    """Check one shipped benchmark, however slow. It is made three times."""
    _report(track, list(_faults_of_benchmark(track, shipped)))


def _report(track: Track, faults: list[str]) -> None:
    if faults:
        lines = (f"The {track.name} track breaks its contract:", *dict.fromkeys(faults))
        raise ContractError("\n- ".join(lines))


def _faults_of_track(track: Track) -> Iterator[str]:
    rule = track.aggregation
    if rule.aggregate not in (known := (*stats.AGGREGATES, "best_run")):
        yield f"Its aggregate is {rule.aggregate!r}. Use one of: {', '.join(known)}."
    if not rule.floor < rule.ceiling:
        yield "Its floor must be under its ceiling."
    for kit in track.kits:
        if not {"agent.py", "Dockerfile"} & kit.files().keys():
            yield f"The kit {kit.name} has no agent.py in {kit.folder}. Ship it with the package."


def _faults_of_benchmark(track: Track, shipped: ShippedBenchmark) -> Iterator[str]:
    here, elsewhere, locally = map(shipped.make, (b"one site", b"another site", None))
    faults = [*_faults_of_data(here)] or [
        *_faults_of_splits(here, elsewhere, locally),
        *_faults_of_judging(track, here),
    ]
    return (f"{shipped.slug}: {fault}" for fault in faults)


def _faults_of_data(dataset: Dataset) -> Iterator[str]:
    runs: dict[Split, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for episode in dataset.episodes:
        for name in set(episode.files) - dataset.files.keys():
            yield f"{episode.task} names the file {name!r}. Put it in the data set's `files`."
        if episode.condition is None:
            runs[episode.split][episode.task].append(episode.run)
    for split, by_task in runs.items():
        first, *others = by_task.values()
        if any(each != first for each in others) or first != list(range(len(first))):
            yield f"Give every task of `{split}` the same runs, numbered from 0."
        elif len(first) == 1:
            yield f"`{split}` has one run of each task, which gives no interval. Add more."


def _faults_of_splits(here: Dataset, elsewhere: Dataset, locally: Dataset) -> Iterator[str]:
    if not _split(locally, "dev"):
        yield "`make(None)` gives no `dev` episode, so nobody could try it on their own machine."
    if not _split(here, "dev") == _split(elsewhere, "dev") == _split(locally, "dev"):
        yield "`dev` differs from one draw to the next. Draw it from PUBLIC_SECRET alone."
    if _split(locally, "test"):
        yield "`make(None)` gives `test` episodes. Draw them only from a secret."
    ours, theirs = ([files for _, files in _split(each, "test")] for each in (here, elsewhere))
    # A small world may well be drawn twice.
    if len(ours) != len(theirs) or 2 * sum(map(operator.eq, ours, theirs)) > len(ours):
        yield "Two sites must get as many `test` episodes, with other files. Draw on the secret."


def _faults_of_judging(track: Track, dataset: Dataset) -> Iterator[str]:
    floor = track.aggregation.floor
    for episode in {each.family: each for each in dataset.episodes}.values():
        case = Case(episode, dataset.rules, {name: dataset.files[name] for name in episode.files})
        for habit, answer in _IDLE_ANSWERS.items():
            first, second = _Repeats(answer), _Repeats(answer)
            outcome = play(track, case, first)
            if (outcome, first.heard) != (play(track, case, second), second.heard):
                yield f"The same calls go another way in {episode.task}. Use no clock or chance."
            if outcome["score"] != floor:
                yield f"An agent that {habit} scores {outcome['score']}. Give it the floor."
            kinds = [json.loads(message)["type"] for message in first.heard]
            if (kinds[0], set(kinds[1:-1]), kinds[-1]) != ("start", {"observation"}, "end"):
                yield f"In {episode.task}, call `agent.start` once, and then ask in a phase."


def _split(dataset: Dataset, split: Split) -> list[tuple[Episode, list[bytes]]]:
    episodes = (each for each in dataset.episodes if each.split == split)
    return [(each, [dataset.files[name] for name in each.files]) for each in episodes]


class _Repeats:
    """An agent with one answer to everything."""

    def __init__(self, answer: object) -> None:
        self._answer = answer
        self.heard: list[str] = []

    def send(self, message: Json) -> None:
        self.heard.append(json.dumps(message))

    def receive(self) -> Any:
        if isinstance(self._answer, Exception):
            raise self._answer
        return self._answer
