"""An episode's transcript, and its replay.

Each line is {"world": message}, {"agent": call}, {"lost": reason}, {"restart": null},
{"snapshot": null}, {"copy": a snapshot's number or null}, {"aside": facts} or
{"workshop": {"command", "ran"}}. A command's stream is text, or else {"base64": text}.
"""

import json
import zlib
from contextlib import suppress
from typing import Any

from worldboard.judge._episode import play
from worldboard.judge._workshop import RecordedWorkshop, ran_from_json
from worldboard.protocol import AgentLost, Json
from worldboard.tracks import Case, Track
from worldboard.workshop import Ran


def encode(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode()


class Transcript:
    """Compressed as it grows, since an episode's frames may take hundreds of MiB."""

    def __init__(self) -> None:
        self._gzip = zlib.compressobj(3, wbits=16 + zlib.MAX_WBITS)
        self._packed = bytearray()

    def add(self, speaker: str, encoded: bytes) -> None:
        self._packed += self._gzip.compress(b'{"%s":%s}\n' % (speaker.encode(), encoded))

    def pack(self) -> bytes:
        """Nothing can be added after this."""
        self._packed += self._gzip.flush()
        return bytes(self._packed)


class Divergence(Exception):
    """The judge did not say what the transcript has it say."""


def replay(track: Track, case: Case, transcript: bytes) -> Json:
    """The outcome of the recorded calls. Raises Divergence."""
    channel = _Recorded(transcript)
    outcome = play(track, case, channel)
    channel.expect_no_more()
    return outcome


class _Recorded:
    def __init__(self, transcript: bytes) -> None:
        self._lines = transcript.splitlines()
        self._read = 0
        self.workshop = RecordedWorkshop(self._ran)

    def restart(self) -> None:
        self._expect({"restart": None}, "the agent's restart")

    def snapshot(self) -> None:
        self._expect({"snapshot": None}, "a snapshot of the agent's memory")

    def copy(self, snapshot: int | None) -> None:
        source = "no snapshot" if snapshot is None else f"snapshot {snapshot}"
        self._expect({"copy": snapshot}, f"the start of a copy from {source}")

    def aside(self, facts: Json) -> None:
        self._expect({"aside": json.loads(encode(facts))}, "the judge's aside")

    def send(self, message: Json) -> None:
        if self._next() != {"world": json.loads(encode(message))}:
            raise Divergence(f"line {self._read} of the transcript is not what the world replies.")

    def receive(self) -> Any:
        line = self._next()
        if "lost" in line:
            raise AgentLost(line["lost"])
        if "agent" not in line:
            raise Divergence(f"line {self._read} of the transcript should be the agent's call.")
        return line["agent"]

    def expect_no_more(self) -> None:
        if self._read < len(self._lines):
            raise Divergence("the transcript goes on after the episode has ended.")

    def _expect(self, line: Json, what: str) -> None:
        if self._next() != line:
            raise Divergence(f"line {self._read} of the transcript should be {what}.")

    def _ran(self, command: Json) -> Ran:
        line = self._next()
        with suppress(ValueError, TypeError, KeyError):
            if line["workshop"]["command"] == command:
                return ran_from_json(line["workshop"]["ran"])
        raise Divergence(f"line {self._read} of the transcript is not the command that was run.")

    def _next(self) -> Json:
        if self._read == len(self._lines):
            raise Divergence("the transcript stops before the episode has ended.")
        self._read += 1
        try:
            line = json.loads(self._lines[self._read - 1])
        except (ValueError, RecursionError):
            line = None
        if not isinstance(line, dict):
            raise Divergence(f"line {self._read} of the transcript is no JSON object.")
        return line
