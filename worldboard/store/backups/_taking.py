"""Takes a backup: the rows of one moment, and then the blobs that they need."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import IO

from sqlalchemy import Engine, text

from worldboard.errors import InputError
from worldboard.store import _collection_lock, _schema
from worldboard.store._references import References
from worldboard.store._settings import Settings
from worldboard.store.backups import _config, _rows
from worldboard.store.backups._archive import CHUNK_BYTES, FORMAT, Start, Summary, Writer
from worldboard.store.backups._in_order import in_order
from worldboard.store.blobs import Blobs, MissingBlob, open_blobs, sync
from worldboard.store.operating import inspection
from worldboard.store.tables import now

Progress = Callable[[Summary], None]


def unwatched(_: Summary) -> None:
    pass


def take_to_file(
    settings: Settings,
    path: Path,
    *,
    with_vault_key: bool = True,
    allow_missing: bool = False,
    progress: Progress = unwatched,
) -> Summary:
    """Only its owner may read the file, and it gets its name once it is whole."""
    taken = InputError(f"{path} exists. Name a new file, so that no backup is lost.")
    if path.exists():
        raise taken
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
        try:
            with os.fdopen(descriptor, "wb") as output:
                summary = take(
                    settings,
                    output,
                    with_vault_key=with_vault_key,
                    allow_missing=allow_missing,
                    progress=progress,
                )
                os.fsync(descriptor)
            if path.exists():
                raise taken
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
        sync(path.parent)
    except OSError as error:
        raise InputError(
            f"No backup was made: {error.strerror} ({error.filename or path}). It needs room "
            "there for all blobs, and in TMPDIR for the compressed rows."
        ) from None
    return summary


def take(
    settings: Settings,
    output: IO[bytes],
    *,
    with_vault_key: bool = True,
    allow_missing: bool = False,
    progress: Progress = unwatched,
) -> Summary:
    """The site may be running. Its schema is not upgraded. Raises InputError and PlatformError."""
    if (database := inspection.database_file(settings)) and not database.exists():
        raise _no_site()
    with (
        inspection.connected(settings) as engine,
        _collection_lock.for_backing_up(engine),
        ExitStack() as spools,
    ):
        references = References()
        start, tables = _snapshot(engine, settings, references, spools)
        writer, summary = Writer(output, start), Summary(start)
        for name, data in _config.files_of(settings).items():
            if with_vault_key or name != _config.VAULT_KEY:
                writer.add_bytes(f"config/{name}", data)
        for name, spool in tables.items():
            size = spool.tell()
            spool.seek(0)
            writer.add(f"tables/{name}.jsonl.gz", size, iter(partial(spool.read, CHUNK_BYTES), b""))
        blobs = open_blobs(settings.blob_url, settings)
        # One that is missing is met again below.
        references.read_listings(blobs, pass_over_missing=True)
        for key, outcome in _copy_blobs(blobs, sorted(references.needed), writer):
            if isinstance(outcome, int):
                summary.blobs += 1
                summary.blob_bytes += outcome
            elif allow_missing:
                summary.missing.append(key)
            else:
                raise MissingBlob(
                    f"{outcome} It is needed for {references.needed[key]}. To back up all the "
                    "rest, give --allow-missing."
                )
            progress(summary)
        writer.end(summary.missing)
    return summary


def _no_site() -> InputError:
    return InputError("There is no site to back up. Check --data or WORLDBOARD_DATABASE_URL.")


def _snapshot(
    engine: Engine, settings: Settings, references: References, spools: ExitStack
) -> tuple[Start, dict[str, IO[bytes]]]:
    """Into temporary files, so that a slow reader of the backup holds no transaction open."""
    if engine.dialect.name != "sqlite":
        engine = engine.execution_options(isolation_level="REPEATABLE READ")
    with engine.connect() as connection, connection.begin():
        taken_at, revision = now(), _schema.revision_of(connection)
        site_id = revision and connection.scalar(text("SELECT site_id FROM installation"))
        if not (revision and site_id):
            raise _no_site()
        tables = _schema.tables_of(connection, revision)
        files: dict[str, IO[bytes]] = {
            table.name: spools.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            for table in tables
        }
        start = Start(
            format=FORMAT,
            release=version("worldboard"),
            taken_at=taken_at,
            site_id=site_id,
            revision=revision,
            rows={each.name: _rows.dump(connection, each, files[each.name]) for each in tables},
            last_ids={each.name: _rows.last_id(connection, each) or 0 for each in tables},
            vault_fingerprint=_config.vault_fingerprint(settings),
        )
        references.read_rows(connection, tables)
    return start, files


def _copy_blobs(
    blobs: Blobs, keys: list[str], writer: Writer
) -> Iterator[tuple[str, int | MissingBlob]]:
    for key, small in zip(keys, in_order(partial(_read_if_small, blobs), keys), strict=True):
        if isinstance(small, bytes):
            writer.add_bytes(f"blobs/{key}", small)
            yield key, len(small)
        else:
            yield key, small or _copy_large(blobs, key, writer)


def _read_if_small(blobs: Blobs, key: str) -> bytes | MissingBlob | None:
    data = b""
    try:
        for chunk in blobs.chunks(key):
            data += chunk
            if len(data) >= CHUNK_BYTES:
                return None
    except MissingBlob as error:
        return error
    return data


def _copy_large(blobs: Blobs, key: str, writer: Writer) -> int | MissingBlob:
    size, damage = blobs.size(key), []

    def chunks() -> Iterator[bytes]:
        # Damage shows only after the last chunk, and the member must still be ended.
        try:
            yield from blobs.chunks(key)
        except MissingBlob as error:
            damage.append(error)

    writer.add(f"blobs/{key}", size, chunks())
    return damage[0] if damage else size
