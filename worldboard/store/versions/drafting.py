"""From an organiser's data to a version that is ready to add. The web role never calls `make`."""

import hashlib
import re
from dataclasses import dataclass, replace

from sqlmodel import Session

from worldboard.errors import ConflictError, DatasetError, InputError
from worldboard.limits import Limits
from worldboard.publishing import Materials, Reader, with_limits
from worldboard.schemas import Benchmark, ImportOrder, Recipe
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.tables import Version
from worldboard.store.versions import benchmarks, lifecycle, sealing
from worldboard.store.versions.benchmarks import Candidate
from worldboard.tracks import (
    Dataset,
    Manifest,
    Progress,
    Track,
    choose_conditions,
    find_shipped,
    get_track,
)

NAMELESS = (
    "The benchmark has no name. Give it one with --name, in the field `benchmark`, or in a "
    'benchmark.toml beside the data, as in name = "my-benchmark".'
)

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Source:
    track: Track
    draw: Reader
    edition: int | None = None
    """Of a shipped benchmark."""


def from_shipped(slug: str, progress: Progress) -> Source:
    track, shipped = find_shipped(slug)
    return Source(track, lambda secret: shipped.draw(secret, progress), shipped.edition)


def from_materials(materials: Materials, progress: Progress) -> tuple[Source, Source | None]:
    """The data, and what is held out. Raises InputError."""
    materials.check(check_order)
    source = Source(*materials.reader(progress))
    # After the data is found, so that a mistyped benchmark.toml is not taken for nameless data.
    if not materials.order.benchmark:
        raise InputError(NAMELESS)
    check(materials.order.benchmark, materials.order, held_out=materials.held_out is not None)
    if materials.held_out is None:
        return source, None
    return source, Source(*materials.reader(progress, held_out=True))


def check_order(order: ImportOrder) -> None:
    """As far as it goes: a benchmark.toml may yet add to it."""
    check(order.benchmark or None, order, held_out=order.sealed_from is not None)


def check(slug: str | None, recipe: Recipe, *, held_out: bool) -> None:
    """All that can be refused before any data is read."""
    if slug is not None:
        benchmarks.check_slug(slug)
    with_limits(Limits(), recipe)
    recipe.track_settings()
    lifecycle.closing_date(recipe.terms())
    if recipe.track is not None:
        get_track(recipe.track)
    if recipe.title is not None:
        clean_name(recipe.title, "title")
    if control := _CONTROL.search(f"{recipe.description}{recipe.source}"):
        raise InputError(f"The text holds the control character {control[0]!a}. Remove it.")
    if recipe.seal and held_out:
        raise InputError(
            "A version has one sealed split. Choose a fresh draw or held-out data, not both."
        )


def make(
    site: Site, slug: str, source: Source, recipe: Recipe, held_out: Source | None = None
) -> Candidate:
    """`draw`, and store the data."""
    candidate = draw(site, slug, source, recipe, held_out)
    benchmarks.freeze(site, slug, candidate.track, candidate.dataset)
    return candidate


def draw(
    site: Site, slug: str, source: Source, recipe: Recipe, held_out: Source | None = None
) -> Candidate:
    """Read, draw and seal the data, which may take minutes. It stores none. Raises InputError."""
    check(slug, recipe, held_out=held_out is not None)
    track, edition = source.track, source.edition
    if held_out is not None and held_out.track is not track:
        raise DatasetError(
            f"The held-out data is for the {held_out.track.name} track, and the rest for "
            f"{track.name}. Give data of one track."
        )
    is_hidden = recipe.hidden or edition is not None or track.draws_its_data
    dataset = source.draw(sealing.hidden_secret(site, slug) if is_hidden else None)
    dataset = track.with_samples(replace(dataset, limits=with_limits(dataset.limits, recipe)))
    dataset = replace(dataset, description=_description(dataset, recipe))
    number = None
    if recipe.seal or held_out is not None:
        dataset, number = _seal(site, slug, dataset, held_out or source)
    manifest = _manifest(track, dataset)
    conditions = choose_conditions(manifest, [recipe.conditions])
    with site.reading() as session:
        sealing.check_unspent(site, session, manifest)
    # One version stands for an edition. Further ones are the organiser's own.
    if edition is not None and benchmarks.of_edition(site, slug, edition):
        edition = benchmarks.FURTHER_DRAW
    digest = hashlib.sha256(manifest.to_bytes()).hexdigest()
    return Candidate(
        *(slug, track, dataset, manifest, digest),
        title=recipe.title,
        edition=edition,
        number=number,
        conditions=conditions,
    )


def publish(
    site: Site, candidate: Candidate, recipe: Recipe, *, draft: bool
) -> tuple[Benchmark, bool]:
    """`add`, in a transaction of its own."""
    with site.writing() as session:
        version, is_new = add(site, session, candidate, recipe, draft=draft)
        if is_new:
            lifecycle.record(session, "import", version, version.state)
        elif _takes_terms(version, recipe, draft=draft):
            terms = recipe.terms().model_dump_json(exclude_unset=True)
            lifecycle.record(session, "terms", version, terms)
        return benchmarks.describe(site, session, version), is_new


def add(
    site: Site, session: Session, candidate: Candidate, recipe: Recipe, *, draft: bool
) -> tuple[Version, bool]:
    """`benchmarks.add`, on the recipe's terms, so that it is never open on any others."""
    version, is_new = benchmarks.add(session, candidate, draft=draft)
    description = candidate.dataset.description
    if (recipe.description or recipe.source) and description != version.description:
        if not (is_new or version.draft):
            raise ConflictError(
                f"{version} has this very data, and a version's description never changes. Leave "
                "out the description and the source, or publish under another name."
            )
        version.description = description
    if _takes_terms(version, recipe, draft=draft):
        lifecycle.apply_terms(site, version, recipe.terms())
    return version, is_new


def foresee(site: Site, candidate: Candidate, recipe: Recipe, *, draft: bool) -> tuple[int, bool]:
    """The number that `add` would give, and whether it would be new. Raises what `add` would."""
    with site.writing() as session:
        version, is_new = add(site, session, candidate, recipe, draft=draft)
        number = version.number
        session.rollback()
    return number, is_new


def _takes_terms(version: Version, recipe: Recipe, *, draft: bool) -> bool:
    """One who asks for a draft does not mean to change a public board."""
    return bool(recipe.terms().model_fields_set) and (version.draft or not draft)


def _description(dataset: Dataset, recipe: Recipe) -> str:
    if not (recipe.description or recipe.source):
        return dataset.description
    credit = recipe.source and f"Source: {recipe.source}"
    paragraphs = filter(None, (recipe.description, dataset.description, credit))
    return "\n\n".join(map(str.strip, paragraphs)).replace("\r\n", "\n")


def _seal(site: Site, slug: str, dataset: Dataset, source: Source) -> tuple[Dataset, int]:
    """With the number of the version whose secret the sealed split was drawn from."""

    def sealed_for(number: int) -> Dataset:
        held_out = source.draw(sealing.sealed_secret(site, slug, number))
        return source.track.with_sealed(dataset, held_out)

    with site.reading() as session:
        newest = next(iter(benchmarks.versions_of(session, slug)), None)
    if newest is None:
        return sealed_for(1), 1
    # The same import again must find its own version, and not draw a new one every time.
    theirs = benchmarks.manifest_of(site, newest)
    if newest.sealed_tasks and not newest.is_over and _extends(theirs, source.track, dataset):
        again = sealed_for(newest.number)
        if _manifest(source.track, again).to_bytes() == theirs.to_bytes():
            return again, newest.number
    return sealed_for(newest.number + 1), newest.number + 1


def _extends(sealed: Manifest, track: Track, dataset: Dataset) -> bool:
    own = _manifest(track, dataset)
    return own.limits == sealed.limits and own.files.items() <= sealed.files.items()


def _manifest(track: Track, dataset: Dataset) -> Manifest:
    return Manifest.of(dataset, track=track.name, scorer_version=track.scorer_version)
