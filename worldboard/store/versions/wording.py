"""A track's own words. They have defaults, as a board outlives the package of its track."""

from contextlib import suppress
from dataclasses import replace

from worldboard.errors import NotFoundError
from worldboard.schemas import Column, Reference
from worldboard.store.tables import Version
from worldboard.tracks import Aggregation, FileSubmissions, Manifest, get_track


def aggregation_of(version: Version) -> Aggregation:
    frozen = Aggregation(version.aggregate, version.floor, version.ceiling)
    with suppress(NotFoundError):
        own = get_track(version.track).aggregation
        return replace(frozen, unit=own.unit, pooled=own.pooled, over=own.over)
    return frozen


def unit_of(version: Version) -> str:
    return aggregation_of(version).unit


def columns_of(manifest: Manifest) -> list[Column]:
    with suppress(NotFoundError):
        return list(get_track(manifest.track).columns_for(manifest.rules))
    return []


def references_of(manifest: Manifest) -> list[Reference]:
    with suppress(NotFoundError):
        return list(get_track(manifest.track).references(manifest.rules))
    return []


def siblings_of(manifest: Manifest) -> list[str]:
    with suppress(NotFoundError):
        return list(get_track(manifest.track).siblings(manifest.rules))
    return []


def summary_of_kit(track: str, name: str) -> str | None:
    with suppress(NotFoundError):
        return next((kit.summary for kit in get_track(track).kits if kit.name == name), None)
    return None


def outputs_of(track: str) -> FileSubmissions | None:
    with suppress(NotFoundError):
        return get_track(track).file_submissions()
    return None
