"""What an episode and a result were made with, and whether the run can be repeated."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from worldboard.evidence import _chain
from worldboard.evidence._record import Dossier, Record, canonical, pack_exchanges
from worldboard.evidence._revision import source_revision
from worldboard.schemas import EpisodeProvenance, Exchange, ModelUse, Provenance
from worldboard.tracks import Manifest

_MOST_MODELS = 16
_MOST_SETTINGS = 16
_LONGEST_NAME = 200

# They are public even for hidden episodes, so none quotes the agent.
_MADE_ELSEWHERE = "Its outputs were made elsewhere."
_UNPINNED = "It used a language model with no build digest, which may change behind its name."
_SAMPLED = "It sampled a language model with neither a seed nor a temperature of 0."
_ON_THE_CLOCK = "Its commands ran against the clock, so they depend on the machine."
_TIMED_OUT = "It ran out of time in an episode, which depends on the machine."


def dossier_of(record: Record, manifest: Manifest, digest: str) -> Dossier:
    """Of an episode that has just been played here. `digest` is the manifest's."""
    answered = [each for each in record.exchanges if each.upstream and each.response is not None]
    provenance = EpisodeProvenance(
        version_digest=digest,
        position=record.position,
        seed=manifest.episodes[record.position].agent_seed,
        source_revision=source_revision(),
        image=record.image,
        models=_distinct(map(_use, answered)),
        unrepeatable=list(_unrepeatable(record, answered)),
    )
    dossier = Dossier(
        position=record.position,
        outcome=record.outcome,
        provenance=canonical(provenance.model_dump()),
        transcript=record.transcript,
        exchanges=pack_exchanges(record.exchanges),
        log=record.log,
        cost=canonical(dict(record.cost)),
    )
    return replace(dossier, chain=_chain.head(dossier))


def provenance_of(manifest: Manifest, episodes: Iterable[EpisodeProvenance]) -> Provenance:
    """For anyone to read, so sealed episodes have no part in it. Nor do extra conditions."""
    splits = {at: each.split for at, each in enumerate(manifest.episodes) if not each.condition}
    unsealed = [each for each in episodes if splits.get(each.position) in ("dev", "test")]
    unsealed.sort(key=lambda each: each.position)
    ranked = [each for each in unsealed if splits[each.position] == manifest.ranked_split]
    reasons = sorted({reason for each in ranked for reason in each.unrepeatable})
    public = [use for each in unsealed if splits[each.position] == "dev" for use in each.models]
    # An agent could write a hidden episode's answers into its sampling settings.
    hidden = [_unsampled(use) for each in ranked for use in each.models]
    named = list(map(_unsampled, public))
    return Provenance(
        reproducible=not reasons,
        reasons=reasons,
        source_revisions=sorted({each.source_revision or "" for each in ranked} - {""}),
        images=sorted({each.image or "" for each in ranked} - {""}),
        models=_distinct([*public, *(use for use in hidden if use not in named)]),
    )


def _unrepeatable(record: Record, answered: list[Exchange]) -> Iterator[str]:
    if record.image is None:
        yield _MADE_ELSEWHERE
    if any(not (each.build or "").startswith("sha256:") for each in answered):
        yield _UNPINNED
    if any(
        each.sampling.get("temperature") != 0 and each.sampling.get("seed") in (None, -1)
        for each in answered
    ):
        yield _SAMPLED
    if "timed out" in (record.outcome.fault or ""):
        yield _TIMED_OUT
    if record.image and b"workshop" in map(_chain.speaker_of, _chain.lines_of(record.transcript)):
        yield _ON_THE_CLOCK


def _use(exchange: Exchange) -> ModelUse:
    return ModelUse(
        upstream=exchange.upstream or "",
        model=_name(exchange.model),
        served_model=exchange.served_model and _name(exchange.served_model),
        build=exchange.build and _name(exchange.build),
        sampling=_settings(exchange.sampling),
    )


def _settings(sampling: Mapping[str, Any]) -> dict[str, bool | int | float | str]:
    """Each as one short value. The exchanges keep them whole."""

    def short(value: Any) -> float | bool | str:
        is_number = isinstance(value, int | float) and abs(value) < 2**64 and math.isfinite(value)
        if is_number:
            return value  # type: ignore[no-any-return]
        return _name(value if isinstance(value, str) else canonical(value).decode())

    return {_name(name): short(sampling[name]) for name in sorted(sampling)[:_MOST_SETTINGS]}


def _name(text: str) -> str:
    return text[:_LONGEST_NAME].replace("\0", "").encode(errors="replace").decode()


def _unsampled(use: ModelUse) -> ModelUse:
    return use.model_copy(update={"sampling": {}})


def _distinct(uses: Iterable[ModelUse]) -> list[ModelUse]:
    """The first of each model, as an agent may draw a new seed for every request."""
    first: dict[tuple[str | None, ...], ModelUse] = {}
    for use in uses:
        first.setdefault((use.upstream, use.model, use.served_model, use.build), use)
    return list(first.values())[:_MOST_MODELS]
