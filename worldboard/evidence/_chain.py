"""Labels each record of an episode with its class, and chains them by hash."""

import gzip
import hashlib
import io
from collections import deque
from collections.abc import Iterator
from typing import Any, Literal

from worldboard.evidence._record import Dossier, canonical

Class = Literal["world_fact", "agent_claim", "model_output", "operator_setting"]
Link = dict[str, Any]

PROVENANCE = "provenance.json"
TRANSCRIPT = "transcript.jsonl.gz"
EXCHANGES = "exchanges.jsonl.gz"
LOG = "log.txt"
COST = "cost.json"
CHAIN = "chain.jsonl"
OUTCOME = "outcome"

_ORIGIN = "0" * 64
_OUTCOME_FIELDS = {"score", "note", "fault", "measures", "parts", "bequest"}
_CLASS_BY_SPEAKER: dict[bytes, Class] = {
    b"world": "world_fact",
    b"lost": "world_fact",
    b"aside": "world_fact",
    b"restart": "operator_setting",
    b"snapshot": "operator_setting",
    b"copy": "operator_setting",
}
"""The rest is what the agent, or code of its making, printed."""


def links(dossier: Dossier) -> Iterator[Link]:
    last = _ORIGIN
    for kind, part, line, content in _records(dossier):
        digest = hashlib.sha256(content).hexdigest()
        link = {"class": kind, "part": part, "line": line, "sha256": digest}
        last = hashlib.sha256(last.encode() + canonical(link)).hexdigest()
        yield link | {"hash": last}


def head(dossier: Dossier) -> str:
    return str(deque(links(dossier), maxlen=1)[0]["hash"])


def lines_of(packed: bytes) -> Iterator[bytes]:
    with gzip.open(io.BytesIO(packed)) as lines:
        yield from lines


def speaker_of(line: bytes) -> bytes:
    """Without parsing the line, as workers decode nothing that an agent wrote."""
    return line[2:16].partition(b'"')[0]


def _records(dossier: Dossier) -> Iterator[tuple[Class, str, int | None, bytes]]:
    yield "operator_setting", PROVENANCE, None, dossier.provenance
    for number, line in enumerate(lines_of(dossier.transcript), 1):
        yield _CLASS_BY_SPEAKER.get(speaker_of(line), "agent_claim"), TRANSCRIPT, number, line
    for number, line in enumerate(lines_of(dossier.exchanges), 1):
        yield "model_output", EXCHANGES, number, line
    yield "agent_claim", LOG, None, dossier.log
    yield "world_fact", COST, None, dossier.cost
    outcome = dossier.outcome.model_dump(include=_OUTCOME_FIELDS)
    yield "world_fact", OUTCOME, None, canonical(outcome)
