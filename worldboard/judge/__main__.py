"""The program in the judge's sandbox. It plays the episodes that come on stdin, one at a time."""

import base64
import json
from typing import Any

from worldboard.judge import _calls
from worldboard.judge._episode import play
from worldboard.judge._link import Worker, on_standard_streams
from worldboard.judge._stand_in import StandIn
from worldboard.judge._transcript import Transcript, encode
from worldboard.judge._workshop import RelayedWorkshop
from worldboard.judge.wire import NUMBER, Kind
from worldboard.protocol import AgentLost, Json
from worldboard.tracks import Case, Episode, get_track


class _Relayed:
    """The agent, reached through the worker."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self.transcript = Transcript()
        self.workshop = RelayedWorkshop(
            worker, lambda line: self.transcript.add("workshop", encode(line))
        )

    def restart(self) -> None:
        self.transcript.add("restart", b"null")
        self._worker.write(Kind.RESTART)

    def snapshot(self) -> None:
        self.transcript.add("snapshot", b"null")
        self._worker.write(Kind.SNAPSHOT)

    def copy(self, snapshot: int | None) -> None:
        self.transcript.add("copy", encode(snapshot))
        self._worker.write(Kind.COPY, b"" if snapshot is None else NUMBER.pack(snapshot))

    def aside(self, facts: Json) -> None:
        self.transcript.add("aside", encode(facts))

    def dismiss(self) -> None:
        self._worker.write(Kind.DISMISS)

    def send(self, message: Json) -> None:
        encoded = encode(message)
        self.transcript.add("world", encoded)
        self._worker.write(Kind.TELL, encoded + b"\n")

    def receive(self) -> Any:
        self._worker.write(Kind.ASK)
        while True:
            kind, payload = self._worker.read()
            if kind is Kind.LOST:
                self.transcript.add("lost", encode(payload.decode()))
                raise AgentLost(payload.decode())
            try:
                call = _calls.decode(payload)
            except ValueError:
                self._worker.write(Kind.STRAY)
            else:
                self.transcript.add("agent", encode(call))
                return call


def _judge_next(worker: Worker) -> None:
    order = json.loads(worker.read()[1])
    track = get_track(order["track"])
    if track.scorer_version != order["scorer_version"]:
        raise SystemExit(
            f"This version needs {track.name} scorer {order['scorer_version']}, and the worker "
            f"has {track.scorer_version}."
        )
    episode = Episode.model_validate(order["episode"])
    files = {name: worker.read()[1] for name in episode.files}
    channel: StandIn | _Relayed
    channel = StandIn(track, worker.read()[1]) if order["outputs"] else _Relayed(worker)
    inheritance = base64.b64decode(order.get("inheritance", ""))
    outcome = play(track, Case(episode, order["rules"], files, inheritance), channel)
    worker.write(Kind.TRANSCRIPT, channel.transcript.pack())
    worker.write(Kind.OUTCOME, encode(outcome))


def main() -> None:
    with on_standard_streams() as worker:
        while True:
            _judge_next(worker)


if __name__ == "__main__":
    main()
