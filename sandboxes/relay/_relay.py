"""One judge, and a fresh agent sandbox for each episode of a program."""

import base64
import json
from collections.abc import Callable
from contextlib import closing
from functools import cached_property, partial

from worldboard.evidence import Record
from worldboard.judge.wire import NUMBER, Kind
from worldboard.protocol import AgentLost
from worldboard.sandboxes._backend import Backend, Image
from worldboard.sandboxes.relay._agent import AgentEnd
from worldboard.sandboxes.relay._judge import JudgeEnd, judge_image
from worldboard.sandboxes.relay._line import Gateway
from worldboard.sandboxes.relay._quarters import Quarters
from worldboard.sandboxes.relay._workshop import WorkshopEnd
from worldboard.schemas import Outcome
from worldboard.tracks import Manifest

Entrant = Image | Callable[[int], bytes]
"""A program, or what reads each position's piece of an upload of outputs."""

_LEFT_OUT = (
    "The snapshot of /memory leaves out {} of its entries. It takes only readable files, folders "
    "and links that do not climb out with `..`, at paths of up to 1,024 bytes, and counts a sparse "
    "file at its full length."
)


class Interrupted(Exception):
    """The caller asked for a stop. The episode has no result."""


class Relay:
    """Plays one upload on episodes of one version. Close it, and use it no more after an error."""

    def __init__(
        self,
        backend: Backend,
        entrant: Entrant,
        manifest: Manifest,
        read_file: Callable[[str], bytes],
        should_stop: Callable[[], bool] = lambda: False,
        gateway: Gateway | None = None,
    ) -> None:
        self._gateway = gateway
        self._backend = backend
        self._entrant = entrant
        self._manifest = manifest
        self._read_file = read_file
        self._should_stop = should_stop
        self._judge = JudgeEnd(backend, judge_image(backend, manifest.track), self._checkpoint)

    def play(self, position: int, inheritance: bytes = b"") -> Record:
        """An agent's fault is a result. Raises PlatformError, SubmissionError or Interrupted."""
        self._checkpoint()
        self._brief_judge(position, inheritance)
        if not isinstance(self._entrant, Image):
            return self._play_piece(position, self._entrant)
        limits = self._manifest.limits
        hidden = self._manifest.episodes[position].split != "dev"
        line = self._gateway.open(hidden) if self._gateway else None
        with (
            closing(Quarters(self._backend, self._entrant, limits, line)) as quarters,
            closing(WorkshopEnd(self._backend, self._manifest, self._checkpoint)) as workshop,
        ):
            agent = AgentEnd(quarters.start(quarters.memory), limits, self._checkpoint, line)
            outcome, transcript = self._pass_messages(agent, quarters, workshop)
            agent.part()
        log = bytes(agent.log)
        if line:
            line.check()  # Whatever the agent made of an outage, it is not scored on that.
            log = line.redact(log)
        # Whatever asks for a stop may have killed the agent too, and that is not its fault.
        self._checkpoint()
        return Record(
            position,
            outcome,
            transcript,
            log,
            {**agent.cost, **quarters.model_cost},
            exchanges=tuple(line.exchanges) if line else (),
            image=self._image_digest,
        )

    def close(self) -> None:
        self._judge.close()

    @cached_property
    def _image_digest(self) -> str | None:
        return self._backend.digest(self._entrant) if isinstance(self._entrant, Image) else None

    def _play_piece(self, position: int, read_piece: Callable[[int], bytes]) -> Record:
        """Nothing of the upload's runs, so there is neither a log nor a cost."""
        self._judge.send(Kind.FILE, read_piece(position))
        _, transcript = self._judge.receive()
        _, outcome = self._judge.receive()
        return Record(position, Outcome.model_validate_json(outcome), transcript, log=b"")

    def _brief_judge(self, position: int, inheritance: bytes) -> None:
        episode = self._manifest.episodes[position]
        order = self._manifest.model_dump(mode="json", include={"track", "scorer_version", "rules"})
        order["episode"] = episode.model_dump(mode="json")
        order["inheritance"] = base64.b64encode(inheritance).decode()
        order["outputs"] = not isinstance(self._entrant, Image)
        self._judge.send(Kind.CASE, json.dumps(order).encode())
        for name in episode.files:
            self._judge.send(Kind.FILE, self._read_file(name))

    def _pass_messages(
        self, agent: AgentEnd, quarters: Quarters, workshop: WorkshopEnd
    ) -> tuple[Outcome, bytes]:
        transcript = b""
        while True:
            kind, payload = self._judge.receive()
            if kind is Kind.TELL:
                agent.tell(payload)
            elif kind is Kind.RESTART:
                agent.restart(lambda: quarters.start(quarters.memory))
            elif kind is Kind.SNAPSHOT:
                if left_out := quarters.snapshot(self._checkpoint).left_out:
                    agent.log.note(_LEFT_OUT.format(left_out))
            elif kind is Kind.COPY:
                snapshot = NUMBER.unpack(payload)[0] if payload else None
                agent.replace_by_copy(partial(quarters.start_copy, snapshot))
            elif kind is Kind.DISMISS:
                agent.part()
                agent.stop()
            elif kind is Kind.ORDER:
                self._judge.send(Kind.FILE, workshop.carry_out(payload))
            elif kind is Kind.TRANSCRIPT:
                transcript = payload
            elif kind is Kind.OUTCOME:
                return Outcome.model_validate_json(payload), transcript
            else:
                try:
                    line = agent.ask() if kind is Kind.ASK else agent.ask_again()
                except AgentLost as lost:
                    self._judge.send(Kind.LOST, str(lost).encode())
                else:
                    self._judge.send(Kind.LINE, line)

    def _checkpoint(self) -> None:
        if self._should_stop():
            raise Interrupted
