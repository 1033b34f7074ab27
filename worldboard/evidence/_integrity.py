"""Finds what has changed in a bundle since it was written, or differs from the site's record."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from worldboard.evidence import _chain
from worldboard.evidence._bundle import (
    INDEX,
    MANIFEST,
    BundledEpisode,
    Index,
    data_path,
    episode_path,
    seal_of,
)
from worldboard.evidence._claims import is_part_of
from worldboard.evidence._parts import read, unpacked
from worldboard.evidence._record import Dossier, canonical
from worldboard.schemas import PlayedEpisode, Submission

_USUAL_PARTS = (_chain.PROVENANCE, _chain.TRANSCRIPT, _chain.LOG, _chain.COST, _chain.CHAIN)
_OLDEST_PARTS = (_chain.TRANSCRIPT, _chain.LOG)


def is_chained(bundle: zipfile.ZipFile, index: Index) -> bool:
    """By any sign of it, so that a bundle cannot pass for an older one by a small change."""
    has_chain = any(name.endswith(f"/{_chain.CHAIN}") for name in bundle.namelist())
    fields = (index.seal, index.provenance, *(each.chain for each in index.episodes))
    return index.format > 1 or has_chain or any(each is not None for each in fields)


def contents_faults(bundle: zipfile.ZipFile, index: Index) -> Iterator[str]:
    """Nothing may pass for evidence that no hash covers."""
    held = bundle.namelist()
    if len(set(held)) < len(held):
        yield "The bundle holds two files of one name, so what is read may not be what is checked."
    parts = (*_USUAL_PARTS, _chain.EXCHANGES) if is_chained(bundle, index) else _OLDEST_PARTS
    known = {INDEX, MANIFEST, *map(data_path, index.files.values())}
    known |= {episode_path(each.position, part) for each in index.episodes for part in parts}
    if strays := [name for name in held if name not in known]:
        yield f"The bundle holds {strays[0][:200]!a}, which is no part of its evidence."


def seal_fault(bundle: zipfile.ZipFile, index: Index) -> str | None:
    if index.seal != seal_of(json.loads(read(bundle, INDEX))):
        return f"{INDEX} does not match its seal: a score or another of its fields has changed."
    return None


def chain_fault(bundle: zipfile.ZipFile, claimed: BundledEpisode) -> str | None:
    def part(name: str) -> bytes:
        return read(bundle, episode_path(claimed.position, name))

    def holds(name: str) -> bool:
        return episode_path(claimed.position, name) in bundle.NameToInfo

    if missing := [name for name in _USUAL_PARTS if not holds(name)]:
        return f"its {missing[0]} has been removed."
    dossier = Dossier(
        position=claimed.position,
        outcome=claimed.outcome,
        provenance=part(_chain.PROVENANCE),
        transcript=part(_chain.TRANSCRIPT),
        exchanges=part(_chain.EXCHANGES) if holds(_chain.EXCHANGES) else b"",
        log=part(_chain.LOG),
        cost=part(_chain.COST),
    )
    # Unpacking it here also refuses a bomb, as the replay has for the transcript.
    if holds(_chain.EXCHANGES) and not unpacked(dossier.exchanges):
        return f"its {_chain.EXCHANGES} has been emptied or added."
    last = None
    lines = part(_chain.CHAIN).splitlines(keepends=True)
    for link, line in zip_longest(_chain.links(dossier), lines):
        if link is None:
            return "its hash chain goes on after its last record."
        if canonical(link) + b"\n" != line:
            place = f"line {link['line']} of {link['part']}" if link["line"] else link["part"]
            return f"the hash chain breaks at {place}: a record has been changed, added or removed."
        last = link["hash"]
    if last != claimed.chain:
        return "its records do not end in the hash that they had when it was played."
    return None


def differences(
    index: Index, submission: Submission, played: Sequence[PlayedEpisode]
) -> Iterator[str]:
    """Whoever rewrites a bundle can chain it again, but cannot change the site's hashes."""
    if (index.benchmark, index.version) != (submission.benchmark, submission.version):
        yield f"The site scored it on {submission.benchmark} v{submission.version}."
    if index.result is not None and not is_part_of(index.result, submission.result):
        yield "The bundle's result is not the site's."
    for name in ("sealed_result", "provenance"):
        if getattr(index, name) not in (None, getattr(submission, name)):
            yield f"The bundle's {name.replace('_', ' ')} is not the site's."
    on_site = {each.position: each for each in played}
    for each in index.episodes:
        known, name = on_site.get(each.position), str(each)
        if known is None:
            yield f"{name}: the site shows you no such episode. Hidden ones need an admin's token."
        elif known.chain not in (None, each.chain) or known.score != each.outcome.score:
            yield f"{name}: its records are not those that the site keeps."
