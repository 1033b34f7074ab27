"""Restores a backup: first its blobs, and then all its rows in one transaction."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from sqlalchemy import Connection, delete, text, update
from sqlmodel import col

from worldboard.errors import InputError
from worldboard.store import _claims, _database, _schema
from worldboard.store._settings import Settings
from worldboard.store.backups import _config, _rows, _target
from worldboard.store.backups._archive import Reader, Start, Summary
from worldboard.store.backups._in_order import in_order
from worldboard.store.backups._taking import Progress, unwatched
from worldboard.store.blobs import Blobs, StagedBlob, open_blobs
from worldboard.store.operating import inspection
from worldboard.store.tables import Job, Worker

_LARGE_BYTES = 32 << 20


def check(source: IO[bytes], progress: Progress = unwatched) -> Summary:
    """Read a backup through, with no site. Raises InputError unless it is whole."""
    reader = _open(source)
    for _ in reader.members():
        progress(reader.summary)
    return reader.summary


def restore(
    settings: Settings,
    source: IO[bytes],
    *,
    ignore_connections: bool = False,
    progress: Progress = unwatched,
) -> Summary:
    """If it is interrupted, the database is as it was. Raises InputError and PlatformError."""
    reader = _open(source)
    summary, start = reader.summary, reader.summary.start
    blobs = open_blobs(settings.blob_url, settings)
    with inspection.connected(settings) as engine, ExitStack() as spools:
        with engine.connect() as connection:
            _target.refuse_if_used(connection, start.site_id)
        if not ignore_connections:
            _target.refuse_if_running(engine)
        name = _claims.claim(start.site_id, engine, blobs)

        files: dict[str, IO[bytes]] = {}
        for _ in in_order(lambda each: _keep(blobs, each), _unpack(reader, blobs, files, spools)):
            progress(summary)

        if not ignore_connections:
            _target.refuse_if_running(engine)
        with engine.execution_options(**{_database.WRITES: True}).begin() as connection:
            replaced_id = _clear(connection, start)
            summary.warnings += _fill(connection, start, files)
            config = {
                member.removeprefix("config/"): file.read()
                for member, file in files.items()
                if member.startswith("config/")
            }
            summary.warnings += _config.put_back(settings, start, config)
        if replaced_id not in (None, start.site_id):
            blobs.remove_site(_claims.name_of(str(replaced_id), engine, blobs))
        if others := sorted(blobs.sites() - {name}):
            summary.warnings.append(
                f"{blobs} also holds the blobs of another site or database, so none will be "
                f"collected. Once that is gone, run `worldboard collect --forget {others[0]}`."
            )
    return summary


def _open(source: IO[bytes]) -> Reader:
    reader = Reader(source)
    start = reader.summary.start
    if start.revision not in _schema.revisions():
        raise InputError(
            f"The backup has schema {start.revision}, from a later Worldboard ({start.release}). "
            "Upgrade this one."
        )
    return reader


def _unpack(
    reader: Reader, blobs: Blobs, files: dict[str, IO[bytes]], spools: ExitStack
) -> Iterator[StagedBlob]:
    """Gives the sound blobs, and puts all other members in `files`."""
    for name, chunks in reader.members():
        if not name.startswith("blobs/"):
            files[name] = spools.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            files[name].writelines(chunks)
            files[name].seek(0)
            continue
        with ExitStack() as unless_handed_on:
            staged = unless_handed_on.enter_context(blobs.stage())
            for chunk in chunks:
                staged.write(chunk)
            if name != f"blobs/{staged.digest}":
                continue
            if staged.size > _LARGE_BYTES:
                # At once, so that no more than one large blob is on the local disk.
                blobs.keep(staged)
                continue
            unless_handed_on.pop_all()
        yield staged


def _keep(blobs: Blobs, staged: StagedBlob) -> None:
    with staged:
        blobs.keep(staged)


def _clear(connection: Connection, start: Start) -> str | None:
    """Drop the unused site that is there, if any, and give its id."""
    _keep_roles_out(connection)
    replaced_id = _target.refuse_if_used(connection, start.site_id)
    if revision := _schema.revision_of(connection):
        for table in reversed(_schema.tables_of(connection, revision)):
            table.drop(connection)
        connection.execute(text(f"DROP TABLE {_schema.VERSION_TABLE}"))
    return replaced_id


def _keep_roles_out(connection: Connection) -> None:
    """A role that starts meanwhile waits, as for a migration. SQLite has one writer anyway."""
    if connection.dialect.name != "sqlite":
        connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_database.MIGRATION_LOCK})"))


def _fill(connection: Connection, start: Start, files: dict[str, IO[bytes]]) -> Iterator[str]:
    """Gives warnings."""
    _schema.upgrade(connection, start.revision)
    tables = _schema.tables_of(connection, start.revision)
    if odd := {table.name for table in tables} ^ start.rows.keys():
        raise InputError(
            f"The backup and schema {start.revision} differ in the table {min(odd)}. Restore it "
            "with the release that took it."
        )
    for table in tables:
        if replaced := _rows.load(connection, table, files[f"tables/{table.name}.jsonl.gz"]):
            yield f"PostgreSQL holds no NUL. It is U+FFFD in {replaced} texts of {table.name}."
        _rows.continue_ids(connection, table, start.last_ids.get(table.name, 0))
    _schema.upgrade(connection, "head")
    # The old site's workers will not come, so nothing waits for them.
    connection.execute(delete(Worker))
    held = col(Job.leased_until).is_not(None)
    connection.execute(update(Job).where(held).values(leased_until=start.taken_at))
