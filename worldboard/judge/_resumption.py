"""An episode as far as the calls made so far take it, for a player who is not kept waiting on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from worldboard.judge._episode import play
from worldboard.judge._transcript import Transcript, encode
from worldboard.protocol import Json
from worldboard.tracks import Case, Track


@dataclass(frozen=True)
class Resumed:
    transcript: bytes
    """In gzip."""
    calls_taken: int
    """Fewer than were given, if the episode ended before the last."""
    outcome: Json | None
    """None while the judge awaits another call."""


def resume(track: Track, case: Case, calls: Sequence[Json], *, since: int | None = None) -> Resumed:
    """Judge `calls` from the start. With `since`, the transcript opens with `calls[since]`."""
    channel = _Scripted(calls, since)
    try:
        outcome = play(track, case, channel)
    except _OutOfCalls:
        outcome = None
    return Resumed(channel.transcript.pack(), channel.taken, outcome)


class _OutOfCalls(Exception):
    pass


class _Scripted:
    def __init__(self, calls: Sequence[Json], since: int | None) -> None:
        self._calls = calls
        self._since = since
        self.taken = 0
        self.transcript = Transcript()

    def send(self, message: Json) -> None:
        self._record("world", message)

    def receive(self) -> Any:
        if self.taken == len(self._calls):
            raise _OutOfCalls
        call = self._calls[self.taken]
        self.taken += 1
        self._record("agent", call)
        return call

    def restart(self) -> None:
        self._record("restart", None)

    def snapshot(self) -> None:
        self._record("snapshot", None)

    def copy(self, snapshot: int | None) -> None:
        self._record("copy", snapshot)

    def aside(self, facts: Json) -> None:
        self._record("aside", facts)

    def _record(self, speaker: str, words: Json | int | None) -> None:
        if self._since is None or self.taken > self._since:
            self.transcript.add(speaker, encode(words))
