"""The bundle: a zip of some episodes' transcripts and logs, with the data to replay them."""

import hashlib
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, Literal

from pydantic import BaseModel

from worldboard.schemas import Exchange, Outcome, Result
from worldboard.tracks import Episode, Manifest

INDEX = "bundle.json"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Record:
    """All that one episode leaves behind."""

    position: int
    outcome: Outcome
    transcript: bytes
    """Gzipped JSON lines."""
    log: bytes
    cost: Mapping[str, float] = field(default_factory=dict)
    """What the relay measured. It is no part of the evidence, as no replay can check a time."""
    exchanges: Sequence[Exchange] = ()
    image: str | None = None
    """The digest of the image that played. None for outputs."""


class Subject(BaseModel):
    benchmark: str
    version: int | None = None
    submission: str | None = None


class BundledEpisode(BaseModel):
    position: int
    episode: Episode
    outcome: Outcome


class Index(Subject):
    format: Literal[1] = 1
    digest: str
    track: str
    scorer_version: int
    rules: dict[str, Any]
    result: Result | None
    sealed_result: Result | None = None
    complete: bool
    """Whether every scored episode is here, and with them the manifest."""
    episodes: list[BundledEpisode]
    files: dict[str, str]
    """The SHA-256 of each file that these episodes need, by its name."""


def transcript_path(position: int) -> str:
    return f"episodes/{position}/transcript.jsonl.gz"


def data_path(sha256: str) -> str:
    return f"data/{sha256}"


def write_bundle(
    file: IO[bytes],
    *,
    subject: Subject,
    manifest: Manifest,
    result: Result | None,
    records: Iterable[Record],
    read_file: Callable[[str], bytes],
    sealed_result: Result | None = None,
) -> None:
    """The bundle tells nothing of any episode but those in `records`."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as bundle:
        episodes = []
        for record in records:
            episode = manifest.episodes[record.position]
            episodes.append(
                BundledEpisode(position=record.position, episode=episode, outcome=record.outcome)
            )
            bundle.writestr(transcript_path(record.position), record.transcript, zipfile.ZIP_STORED)
            bundle.writestr(f"episodes/{record.position}/log.txt", record.log)
        files = {name: manifest.files[name] for each in episodes for name in each.episode.files}
        for sha256, name in {sha256: name for name, sha256 in files.items()}.items():
            bundle.writestr(data_path(sha256), read_file(name))
        complete = {each.position for each in episodes}.issuperset(manifest.scored_positions())
        # A short answer file can be guessed from its hash, so the manifest is as hidden as they.
        if complete:
            bundle.writestr(MANIFEST, manifest.to_bytes())
        index = Index(
            **subject.model_dump(),
            digest=hashlib.sha256(manifest.to_bytes()).hexdigest(),
            track=manifest.track,
            scorer_version=manifest.scorer_version,
            rules=manifest.rules,
            result=result,
            sealed_result=sealed_result,
            complete=complete,
            episodes=episodes,
            files=files,
        )
        bundle.writestr(INDEX, index.model_dump_json(indent=2))
