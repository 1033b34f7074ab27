"""Finds what has changed in a bundle since it was written, or differs from the site's record."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest

from worldboard.evidence import _chain
from worldboard.evidence._bundle import INDEX, BundledEpisode, Index, episode_path, seal_of
from worldboard.evidence._parts import read, unpacked
from worldboard.evidence._record import Dossier
from worldboard.schemas import PlayedEpisode, Submission


def is_chained(bundle: zipfile.ZipFile, index: Index) -> bool:
    """By any sign of it, so that a bundle cannot pass for an older one by a small change."""
    has_chain = any(name.endswith(f"/{_chain.CHAIN}") for name in bundle.namelist())
    return index.format > 1 or index.seal is not None or has_chain


def seal_fault(bundle: zipfile.ZipFile, index: Index) -> str | None:
    if index.seal != seal_of(json.loads(read(bundle, INDEX))):
        return f"{INDEX} does not match its seal: a score or another of its fields has changed."
    if len(set(bundle.namelist())) < len(bundle.namelist()):
        return "The bundle holds two files of one name, so what is read may not be what is checked."
    return None


def chain_fault(bundle: zipfile.ZipFile, claimed: BundledEpisode) -> str | None:
    def part(name: str) -> bytes:
        with suppress(KeyError):
            return read(bundle, episode_path(claimed.position, name))
        return b""

    dossier = Dossier(
        position=claimed.position,
        outcome=claimed.outcome,
        provenance=part(_chain.PROVENANCE),
        transcript=part(_chain.TRANSCRIPT),
        exchanges=part(_chain.EXCHANGES),
        log=part(_chain.LOG),
        cost=part(_chain.COST),
    )
    unpacked(dossier.exchanges)  # Refuses a bomb, as the replay has for the transcript.
    last = None
    for link, line in zip_longest(_chain.links(dossier), part(_chain.CHAIN).splitlines()):
        if link is None:
            return "its hash chain goes on after its last record."
        if link != _parsed(line):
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
    for name in ("result", "sealed_result", "provenance"):
        if getattr(index, name) not in (None, getattr(submission, name)):
            yield f"The bundle's {name.replace('_', ' ')} is not the site's."
    on_site = {each.position: each for each in played}
    for each in index.episodes:
        known, name = on_site.get(each.position), f"{each.episode.task}, run {each.episode.run}"
        if known is None:
            yield f"{name}: the site shows you no such episode. Hidden ones need an admin's token."
        elif known.chain not in (None, each.chain) or known.score != each.outcome.score:
            yield f"{name}: its records are not those that the site keeps."


def _parsed(line: bytes | None) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(line or b"")
    return None
