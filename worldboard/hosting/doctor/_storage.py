"""Checks of the database, the blob store and the disks."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from worldboard.errors import InputError, PlatformError
from worldboard.hosting.doctor._findings import Finding, Skipped, failed, ok, warning
from worldboard.hosting.doctor._patient import Patient
from worldboard.limits import MIB
from worldboard.sandboxes import SandboxSettings
from worldboard.store.blobs import Blobs, MissingBlob, open_blobs
from worldboard.store.operating import inspection

_SAMPLED_OF_EACH_KIND = 10
_CHUNKS_READ = 8
"""Of a larger blob, only the start is read, and its checksum is not."""
_NEARLY_FULL_BYTES = 256 * MIB
_GIB = 1024 * MIB
_FROM_BACKUP = "Restore a backup with `worldboard restore`."


def database(patient: Patient) -> Iterator[Finding]:
    patient.need_site()
    if not patient.settings.database_url:
        raise Skipped("WORLDBOARD_DATABASE_URL is not set.")
    if (file := inspection.database_file(patient.settings)) and not file.exists():
        yield failed(
            f"There is no site's database at {file}.",
            "Check --data or WORLDBOARD_DATABASE_URL. `worldboard serve` makes a new site.",
        )
        return
    with inspection.connected(patient.settings) as engine:
        current, known = inspection.schema_of(engine)
        if obstacle := inspection.obstacle_to_writing(engine):
            yield failed(obstacle, "Name the primary server, and a user who may write.")
        if damage := inspection.damage_of(engine):
            yield failed(f"The database is damaged: {damage}", _FROM_BACKUP)
        elif current is None:
            yield warning("The database holds no site.", "Start a role, which makes one.")
        elif current not in known:
            yield failed(
                f"Its schema, {current}, is a later release's.", "Upgrade Worldboard here."
            )
        elif current != known[0]:
            yield warning(
                f"Its schema is {current}, and this release's is {known[0]}.",
                "Stop the older roles. The next role to start upgrades it.",
            )
        elif missing := inspection.missing_columns(engine):
            yield failed(f"The database lacks {', '.join(missing[:5])}.", _FROM_BACKUP)
        else:
            patient.has_schema = True
            yield ok(f"{'SQLite' if file else 'PostgreSQL'} answers, with schema {current}.")


def blobs(patient: Patient) -> Iterator[Finding]:
    patient.need_site()
    if not patient.settings.blob_url:
        raise Skipped("WORLDBOARD_BLOB_URL is not set.")
    if (folder := inspection.blob_folder(patient.settings)) and not folder.is_dir():
        yield failed(f"There is no folder {folder}.", "Check --data or WORLDBOARD_BLOB_URL.")
        return
    store = open_blobs(patient.settings.blob_url, patient.settings)
    store.check()
    # Subfolders that root made in another user's store would lock its owner out.
    if folder is None or folder.stat().st_uid == os.geteuid():
        _write_and_read(store)
    yield ok(f"{store} takes files.")
    keys: list[str] = []
    with suppress(Skipped), patient.reading() as session:
        keys = inspection.sample_of_blobs(session, _SAMPLED_OF_EACH_KIND)
    if lost := [key for key in keys if not _is_sound(store, key)]:
        yield failed(
            f"Of {len(keys)} blobs that the database needs, {len(lost)} are missing or damaged, "
            f"such as {lost[0]}.",
            f"Give every role the same WORLDBOARD_BLOB_URL. If they have it: {_FROM_BACKUP}",
        )
    elif keys:
        yield ok(f"A sample of {len(keys)} blobs that the database needs is there.")


def _write_and_read(store: Blobs) -> None:
    content = secrets.token_bytes(64)
    key = store.put(content)
    try:
        if b"".join(store.chunks(key)) != content:
            raise PlatformError(f"{store} gave back other bytes than it took.")
    finally:
        store.move_to_trash(key)
        store.delete_from_trash(key)


def _is_sound(store: Blobs, key: str) -> bool:
    try:
        list(islice(store.chunks(key), _CHUNKS_READ))
    except MissingBlob:
        return False
    return True


def disk(patient: Patient) -> Iterator[Finding]:
    # An upload is staged whole. With no site, the room is for images.
    wanted = patient.settings.max_upload_bytes if patient.has_site else 2 * _GIB
    disks: dict[int, Path] = {}
    for folder in _folders(patient):
        nearest = next(each for each in (folder, *folder.parents) if each.exists())
        disks.setdefault(nearest.stat().st_dev, nearest)
    for folder in disks.values():
        free = shutil.disk_usage(folder).free
        said = f"{free / _GIB:.1f} GiB are free on the disk of {folder}."
        if free < _NEARLY_FULL_BYTES:
            yield failed(said, "Free some room, or move the folder to a larger disk.")
        elif free < wanted:
            or_else = ", or lower WORLDBOARD_MAX_UPLOAD_MIB" if patient.has_site else ""
            yield warning(said, f"Make room for {wanted / _GIB:.1f} GiB{or_else}.")
        else:
            yield ok(said)


def _folders(patient: Patient) -> Iterator[Path]:
    settings = patient.settings
    file = inspection.database_file(settings)
    own = (file and file.parent, inspection.blob_folder(settings), settings.blob_cache_dir)
    yield from (folder.absolute() for folder in own if folder)
    with suppress(InputError):
        yield SandboxSettings.from_environment().sandbox_cache.expanduser().absolute()
    yield Path(tempfile.gettempdir())
