"""Removes the blobs that no row needs.

A blob is stored before the row that names it, and may be stored again at any moment. So a
collection only moves it to the trash, where it can still be read. One that comes a grace period
later deletes it, or takes it out if a row has come to need it.
"""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from sqlalchemy.exc import DBAPIError
from sqlmodel import SQLModel

from worldboard.errors import ConflictError, NotFoundError, PlatformError, WorldboardError
from worldboard.store import _claims, _collection_lock, _schema
from worldboard.store._references import References
from worldboard.store._site import Site
from worldboard.store.blobs import Stored
from worldboard.store.submitting import uploads
from worldboard.store.versions import imports

log = logging.getLogger("worldboard")

_LOOK_EVERY_SECONDS = 900
_COLLECTED = "collected"

_last_look: WeakKeyDictionary[Site, tuple[float, threading.Thread]] = WeakKeyDictionary()


class SharedStore(ConflictError):
    """Another site keeps blobs in the same place, so nothing may be collected."""


@dataclass(frozen=True)
class Collection:
    needed: int
    trashed: list[Stored]
    deleted: list[Stored]
    recovered: list[Stored]


def collect_if_due(site: Site) -> threading.Thread | None:
    """Returns at once, since a large store takes minutes. Gives the thread, if it started one."""
    if last := _last_look.get(site):
        looked_at, thread = last
        if thread.is_alive() or time.monotonic() - looked_at < _LOOK_EVERY_SECONDS:
            return None
    thread = threading.Thread(target=_look, args=[site], name="collection", daemon=True)
    _last_look[site] = time.monotonic(), thread
    thread.start()
    return thread


def collect(site: Site, *, dry_run: bool = False) -> Collection:
    """Raises SharedStore, ConflictError while a backup or collection runs, and PlatformError."""
    with _collection_lock.for_collecting(site.engine) as is_held:
        if not is_held:
            raise ConflictError("A backup or another collection is running. Try again after it.")
        return _collect(site, dry_run=dry_run)


def forget_site(site: Site, name: str) -> None:
    """Take the organiser's word that another site no longer uses the store."""
    others = _other_sites(site)
    if name not in others:
        raise NotFoundError(
            f"No other site called {name!r} keeps blobs in {site.blobs}. "
            + (f"The others are {', '.join(others)}." if others else "It has no others.")
        )
    site.blobs.remove_site(name)


def _look(site: Site) -> None:
    try:
        uploads.expire(site)
        imports.expire(site)
        site.blobs.discard_abandoned()
        _claims.claim(site.id, site.engine, site.blobs)
        if _is_due(site):
            with _collection_lock.for_collecting(site.engine) as is_held:
                if is_held and _is_due(site):
                    _collect_and_log(site)
    except (WorldboardError, DBAPIError, OSError) as error:
        log.warning("Blobs were not collected: %s", getattr(error, "orig", error))


def _is_due(site: Site) -> bool:
    every = site.settings.collect_every_hours * 3600
    return every > 0 and time.time() - (site.blobs.noted(_COLLECTED) or 0) >= every


def _collect_and_log(site: Site) -> None:
    try:
        done = _collect(site, dry_run=False)
    except SharedStore:
        # So that this is said once a round, and not at each look of each worker.
        site.blobs.note(_COLLECTED)
        raise
    if done.trashed or done.deleted:
        log.info(
            "Moved %d blobs to the trash, and deleted %d.", len(done.trashed), len(done.deleted)
        )


def _collect(site: Site, *, dry_run: bool) -> Collection:
    blobs = site.blobs
    _refuse_if_shared(site)
    cutoff = _store_time(site) - site.settings.collect_grace_hours * 3600
    # The rows are read last, so that they are newer than all that is known of the blobs.
    old, trash = [each for each in blobs.kept() if each.written < cutoff], blobs.trashed()
    needed = _needed(site)
    done = Collection(
        needed=len(needed),
        trashed=[each for each in old if each.name not in needed],
        deleted=[each for each in trash if each.name not in needed and each.written < cutoff],
        recovered=[each for each in trash if each.name in needed],
    )
    if not dry_run:
        _refuse_if_shared(site)
        # Deleting comes first: a full store has no room to move anything.
        for each in done.deleted:
            blobs.delete_from_trash(each.name)
        for each in done.recovered:
            blobs.take_from_trash(each.name)
        for each in done.trashed:
            blobs.move_to_trash(each.name)
        blobs.note(_COLLECTED)
    return done


def _needed(site: Site) -> dict[str, str]:
    references = References()
    with site.consistent() as session:
        references.read_rows(session.connection(), SQLModel.metadata.tables.values())
        # This would miss the columns of a later release, which has migrated meanwhile.
        _schema.revision_of(session.connection())
    references.read_listings(site.blobs)
    return references.needed


def _store_time(site: Site) -> float:
    """A worker whose clock runs ahead must not shorten the grace period."""
    with suppress(PlatformError):
        site.blobs.note("clock")
    return min(site.blobs.noted("clock") or time.time(), time.time())


def _other_sites(site: Site) -> list[str]:
    own = _claims.claim(site.id, site.engine, site.blobs)
    return sorted(site.blobs.sites() - {own})


def _refuse_if_shared(site: Site) -> None:
    if others := _other_sites(site):
        raise SharedStore(
            f"{site.blobs} also holds the blobs of another site or database "
            f"({', '.join(others)}), so none are collected. Give each site its own folder or "
            f"prefix. If no other needs them, run `worldboard collect --forget {others[0]}`."
        )
