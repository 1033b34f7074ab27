"""The bundle: a zip of some episodes' records, with the data to replay them."""

import hashlib
import json
import operator
import zipfile
from collections.abc import Callable, Iterable, Mapping
from typing import IO, Any, Literal

from pydantic import BaseModel, Field

from worldboard.evidence import _chain
from worldboard.evidence._provenance import dossier_of, provenance_of
from worldboard.evidence._record import Dossier, Record, canonical
from worldboard.schemas import EpisodeProvenance, Outcome, Provenance, Result
from worldboard.tracks import Episode, Manifest

INDEX = "bundle.json"
MANIFEST = "manifest.json"


class Subject(BaseModel):
    benchmark: str
    version: int | None = None
    submission: str | None = None


class BundledEpisode(BaseModel):
    position: int
    episode: Episode
    outcome: Outcome
    chain: str | None = None
    """The last hash of its records. Format 1 has no chains."""

    def __str__(self) -> str:
        return self.episode.title()


class Index(Subject):
    format: Literal[1, 2] = 2
    digest: str
    track: str
    scorer_version: int
    rules: dict[str, Any]
    inheriting: list[str] = Field(default_factory=list, exclude_if=operator.not_)
    """The conditions whose episodes are given the bequest of a ranked one."""
    result: Result | None
    sealed_result: Result | None = None
    provenance: Provenance | None = None
    complete: bool
    """Whether every scored episode is here, and with them the manifest."""
    episodes: list[BundledEpisode]
    files: dict[str, str]
    """The SHA-256 of each file that these episodes need, by its name."""
    seal: str | None = None
    """The hash of all the other fields, and so of every chain."""


def episode_path(position: int, part: str) -> str:
    return f"episodes/{position}/{part}"


def data_path(sha256: str) -> str:
    return f"data/{sha256}"


def inheriting(manifest: Manifest) -> list[str]:
    return [each.name for each in manifest.conditions if each.inherits]


def seal_of(fields: Mapping[str, Any]) -> str:
    return hashlib.sha256(canonical({**fields, "seal": None})).hexdigest()


def write_bundle(
    file: IO[bytes],
    *,
    subject: Subject,
    manifest: Manifest,
    result: Result | None,
    records: Iterable[Record | Dossier],
    read_file: Callable[[str], bytes],
    sealed_result: Result | None = None,
    provenance: Provenance | None = None,
) -> None:
    """The bundle tells nothing of any episode but those in `records`.

    `provenance` is worked out if they were all played just now.
    """
    digest = hashlib.sha256(manifest.to_bytes()).hexdigest()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as bundle:
        episodes, fresh = [], []
        for record in records:
            if isinstance(record, Record):
                record = dossier_of(record, manifest, digest)
                fresh.append(EpisodeProvenance.model_validate_json(record.provenance))
            episodes.append(_write_episode(bundle, manifest, record))
        files = {name: manifest.files[name] for each in episodes for name in each.episode.files}
        for sha256, name in {sha256: name for name, sha256 in files.items()}.items():
            bundle.writestr(data_path(sha256), read_file(name))
        complete = {each.position for each in episodes}.issuperset(manifest.scored_positions())
        # A short answer file can be guessed from its hash, so the manifest is as hidden as they.
        if complete:
            bundle.writestr(MANIFEST, manifest.to_bytes())
        if provenance is None and complete and len(fresh) == len(episodes):
            provenance = provenance_of(manifest, fresh)
        index = Index(
            **subject.model_dump(),
            digest=digest,
            track=manifest.track,
            scorer_version=manifest.scorer_version,
            rules=manifest.rules,
            inheriting=inheriting(manifest),
            result=result,
            sealed_result=sealed_result,
            provenance=provenance,
            complete=complete,
            episodes=episodes,
            files=files,
        )
        index.seal = seal_of(json.loads(index.model_dump_json()))
        bundle.writestr(INDEX, index.model_dump_json(indent=2))


def _write_episode(bundle: zipfile.ZipFile, manifest: Manifest, dossier: Dossier) -> BundledEpisode:
    links = list(_chain.links(dossier))
    parts = {
        _chain.PROVENANCE: dossier.provenance,
        _chain.TRANSCRIPT: dossier.transcript,
        _chain.LOG: dossier.log,
        _chain.COST: dossier.cost,
        _chain.CHAIN: b"".join(canonical(link) + b"\n" for link in links),
    }
    if dossier.exchanges:
        parts[_chain.EXCHANGES] = dossier.exchanges
    for part, content in parts.items():
        how = zipfile.ZIP_STORED if part.endswith(".gz") else zipfile.ZIP_DEFLATED
        bundle.writestr(episode_path(dossier.position, part), content, how)
    return BundledEpisode(
        position=dossier.position,
        episode=manifest.episodes[dossier.position],
        outcome=dossier.outcome,
        # The hash from when it was played, so that a change in the store shows too.
        chain=dossier.chain or links[-1]["hash"],
    )
