"""From an organiser's data to a version that is ready to add. The web role never calls `make`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from worldboard.errors import DatasetError, InputError
from worldboard.limits import Limits
from worldboard.schemas import Recipe
from worldboard.store import benchmarks, sealing
from worldboard.store._names import clean_name
from worldboard.store._site import Site
from worldboard.store.benchmarks import Candidate
from worldboard.tracks import (
    Dataset,
    Manifest,
    Progress,
    Track,
    choose_conditions,
    find_shipped,
    import_options,
    track_for_data,
)


@dataclass(frozen=True)
class Source:
    track: Track
    draw: Callable[[bytes | None], Dataset]
    """With a secret, its episodes are hidden."""
    edition: int | None = None
    """Of a shipped benchmark."""


def from_path(path: Path, recipe: Recipe, progress: Progress) -> Source:
    track = track_for_data(path)
    options = import_options(track, recipe.runs, recipe.track_settings(), progress)
    return Source(track, lambda secret: track.read(path, replace(options, secret=secret)))


def from_shipped(slug: str, progress: Progress) -> Source:
    track, shipped = find_shipped(slug)
    return Source(track, lambda secret: shipped.draw(secret, progress), shipped.edition)


def check(slug: str, recipe: Recipe, *, held_out: bool) -> None:
    """All that can be refused before any data is read."""
    benchmarks.check_slug(slug)
    _limits(Limits(), recipe)
    recipe.track_settings()
    if recipe.title is not None:
        clean_name(recipe.title, "title")
    if recipe.seal and held_out:
        raise InputError(
            "A version has one sealed split. Choose a fresh draw or held-out data, not both."
        )


def make(
    site: Site, slug: str, source: Source, recipe: Recipe, held_out: Source | None = None
) -> Candidate:
    """Read, draw, seal and store the data, which may take minutes. Raises InputError."""
    check(slug, recipe, held_out=held_out is not None)
    track, edition = source.track, source.edition
    if held_out is not None and held_out.track is not track:
        raise DatasetError(
            f"The held-out data is for the {held_out.track.name} track, and the rest for "
            f"{track.name}. Give data of one track."
        )
    is_hidden = recipe.hidden or edition is not None or track.draws_its_data
    dataset = source.draw(sealing.hidden_secret(site, slug) if is_hidden else None)
    dataset = track.with_samples(replace(dataset, limits=_limits(dataset.limits, recipe)))
    number = None
    if recipe.seal or held_out is not None:
        dataset, number = _seal(site, slug, dataset, held_out or source)
    manifest = _manifest(track, dataset)
    conditions = choose_conditions(manifest, [recipe.conditions])
    with site.reading() as session:
        sealing.check_unspent(site, session, manifest)
    # One version stands for an edition. Further ones are the organiser's own.
    if edition is not None and benchmarks.of_edition(site, slug, edition):
        edition = None
    candidate = benchmarks.freeze(site, slug, track, dataset)
    return replace(
        candidate, title=recipe.title, edition=edition, number=number, conditions=conditions
    )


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


def _limits(usual: Limits, recipe: Recipe) -> Limits:
    changes = recipe.model_dump(include=set(Limits.model_fields), exclude_none=True)
    try:
        return Limits.model_validate(dict(usual) | changes)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"Correct '{fault['loc'][0]}': {fault['msg'].lower()}.") from None
