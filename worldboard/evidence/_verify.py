"""Replays a bundle against the judge, and checks every message and score."""

import hashlib
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pydantic import ValidationError

from worldboard.errors import InputError
from worldboard.evidence import _integrity
from worldboard.evidence._bundle import (
    INDEX,
    MANIFEST,
    BundledEpisode,
    Index,
    data_path,
    episode_path,
    inheriting,
)
from worldboard.evidence._chain import TRANSCRIPT
from worldboard.evidence._claims import agrees
from worldboard.evidence._parts import opened, read, unpacked
from worldboard.judge import Divergence, replay
from worldboard.results import summarise
from worldboard.schemas import Outcome, PlayedEpisode, Provenance, Result, Submission
from worldboard.tracks import Case, Manifest, Split, Track, get_track, inheritance_of

_UNREADABLE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, KeyError, RuntimeError)


@dataclass(frozen=True)
class Report:
    episodes: int
    result_checked: bool
    """False when the result rests on hidden episodes, which the bundle does not hold."""
    faults: list[str]
    """Empty if every score holds."""
    seal: str | None = None
    """None for a bundle of format 1, which has no hash chains."""
    provenance: Provenance | None = None


class Witness(Protocol):
    """The site that a bundle came from, such as a `Client`."""

    def submission(self, submission_id: str) -> Submission: ...

    def episodes(self, submission_id: str) -> Sequence[PlayedEpisode]: ...


def verify(path: Path, site: Witness | None = None) -> Report:
    """With `site`, it must also match that site's record. Raises InputError for no bundle."""
    try:
        with opened(path, INDEX) as bundle:
            return _verify(bundle, site)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Give the path of an evidence bundle.") from None
    except (*_UNREADABLE, ValidationError) as error:
        cause = str(error).splitlines()[0] if str(error) else type(error).__name__
        raise InputError(
            f"{path} is no evidence bundle, or is damaged ({cause}). Download it again from the "
            "submission's page."
        ) from None


def _verify(bundle: zipfile.ZipFile, site: Witness | None) -> Report:
    index = Index.model_validate_json(read(bundle, INDEX))
    track = get_track(index.track)
    if track.scorer_version != index.scorer_version:
        raise InputError(
            f"The bundle was scored by {track.name} scorer {index.scorer_version}, and this "
            f"Worldboard has {track.scorer_version}. Verify it with the release that made it."
        )
    chained = _integrity.is_chained(bundle, index)
    faults = [
        f"{each}: {fault}"
        for each in index.episodes
        if (fault := _episode_fault(bundle, index, track, each))
        or (chained and (fault := _integrity.chain_fault(bundle, each)))
    ]
    if len({each.position for each in index.episodes}) < len(index.episodes):
        faults.append("The bundle lists an episode twice.")
    if not index.episodes:
        raise InputError(
            "The bundle holds no episode to replay. Download it again once some have been played."
        )
    has_manifest = index.complete or MANIFEST in bundle.namelist()
    result_checked = has_manifest and index.result is not None
    if has_manifest and (fault := _version_fault(bundle, index)):
        faults.append(fault)
    faults += _integrity.contents_faults(bundle, index)
    if chained and (fault := _integrity.seal_fault(bundle, index)):
        faults.append(fault)
    if site is not None:
        if index.submission is None:
            raise InputError("The bundle is from `worldboard run`, so no site has a record of it.")
        on_site = site.submission(index.submission), site.episodes(index.submission)
        faults += _integrity.differences(index, *on_site)
    return Report(len(index.episodes), result_checked, faults, index.seal, index.provenance)


def _episode_fault(
    bundle: zipfile.ZipFile, index: Index, track: Track, claimed: BundledEpisode
) -> str | None:
    files = {name: read(bundle, data_path(index.files[name])) for name in claimed.episode.files}
    for name, data in files.items():
        if hashlib.sha256(data).hexdigest() != index.files[name]:
            return f"{name} does not match its SHA-256."
    transcript = unpacked(read(bundle, episode_path(claimed.position, TRANSCRIPT)))
    try:
        case = Case(claimed.episode, index.rules, files, _inheritance(index, track, claimed))
        outcome = Outcome.model_validate(replay(track, case, transcript))
    except Divergence as divergence:
        return str(divergence)
    except Exception as error:
        return f"the judge cannot play it from these files and rules ({type(error).__name__})."
    if outcome.score != claimed.outcome.score:
        return f"the bundle claims {claimed.outcome.score}, and the replay gives {outcome.score}."
    if outcome.parts != claimed.outcome.parts:
        return "the score holds, but those of its tasks differ from the replay's."
    if outcome.bequest != claimed.outcome.bequest:
        return "the score holds, but what it leaves to later episodes differs from the replay's."
    if not agrees(claimed.outcome.model_dump(), outcome.model_dump()):
        return "the score holds, but the note or the measures differ from the replay's."
    return None


def _inheritance(index: Index, track: Track, heir: BundledEpisode) -> bytes:
    """From the claimed outcomes, each of which is replayed in its turn."""
    if heir.episode.condition not in index.inheriting:
        return b""
    ranked = [
        (each.episode, each.outcome)
        for each in sorted(index.episodes, key=lambda each: each.position)
        if (each.episode.split, each.episode.condition) == (heir.episode.split, None)
    ]
    if not ranked:
        raise Divergence("it follows from the ranked episodes, which the bundle does not hold.")
    return inheritance_of(track, heir.episode, ranked)


def _version_fault(bundle: zipfile.ZipFile, index: Index) -> str | None:
    """Of a bundle with the manifest: its episodes are the version's, and give its results."""
    spelling = read(bundle, MANIFEST)
    if hashlib.sha256(spelling).hexdigest() != index.digest:
        return "The manifest does not match the version's digest."
    manifest = Manifest.model_validate_json(spelling)
    episodes = dict(enumerate(manifest.episodes))
    if (
        (manifest.track, manifest.rules) != (index.track, index.rules)
        or inheriting(manifest) != index.inheriting
        or not index.files.items() <= manifest.files.items()
        or any(episodes.get(each.position) != each.episode for each in index.episodes)
    ):
        return "The episodes are not those of the version that the bundle names."
    outcomes = {each.position: each.outcome for each in index.episodes}
    if not outcomes.keys() >= set(manifest.scored_positions()):
        return "The bundle says that it holds every ranked episode, and some are missing."
    claims: dict[Split, Result | None] = {
        manifest.ranked_split: index.result,
        "private": index.sealed_result,
    }
    for split, claimed in claims.items():
        if claimed is None:
            continue
        if not manifest.positions(split):
            return f"The bundle claims a score on the {split} split, and the version has none."
        conditions = [each.name for each in claimed.conditions]
        for name in conditions:
            if not (own := manifest.positions(split, name)) or not outcomes.keys() >= set(own):
                return f"The bundle claims a score under {name[:40]!a}, and lacks its episodes."
        replayed = summarise(manifest, outcomes, split, conditions).result
        # A later release may add fields, so only those that the bundle claims are compared.
        if not agrees(claimed.model_dump(exclude_unset=True), replayed.model_dump()):
            return (
                f"The result does not follow from the {split} episodes, which score "
                f"{replayed.score} with the interval {replayed.ci}."
            )
    return None
