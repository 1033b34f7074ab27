"""What an episode leaves behind, and the files that this is kept as."""

import gzip
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from worldboard.schemas import Exchange, Outcome


@dataclass(frozen=True)
class Record:
    """All that one episode leaves behind."""

    position: int
    outcome: Outcome
    transcript: bytes
    """Gzipped JSON lines."""
    log: bytes
    cost: Mapping[str, float] = field(default_factory=dict)
    """What the relay measured, which no replay can check."""
    exchanges: Sequence[Exchange] = ()
    image: str | None = None
    """The digest of the image that played. None for outputs."""


@dataclass(frozen=True)
class Dossier:
    """An episode's record in the very bytes that are chained, whichever release reads them."""

    position: int
    outcome: Outcome
    provenance: bytes
    transcript: bytes
    exchanges: bytes
    """Gzipped JSON lines, or empty."""
    log: bytes
    cost: bytes
    chain: str | None = None
    """The last hash, as it was when the episode ended."""


def canonical(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def pack_exchanges(exchanges: Sequence[Exchange]) -> bytes:
    lines = b"".join(canonical(each.model_dump()) + b"\n" for each in exchanges)
    return gzip.compress(lines, 3, mtime=0) if lines else b""
