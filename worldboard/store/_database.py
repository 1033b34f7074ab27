"""Connects to SQLite or PostgreSQL, and brings the schema up to date."""

import sqlite3
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError

from worldboard.errors import InputError, PlatformError
from worldboard.store import _schema

WRITES = "worldboard_writes"
"""The execution option of a transaction that will write."""

IDLE_WRITER_SECONDS = 30
"""PostgreSQL ends a writing transaction that says nothing for this long."""

# libpq's own defaults wait for a quarter of an hour or more on a network that drops packets.
_GIVE_UP_ON_SILENCE = {
    "connect_timeout": "5",
    "tcp_user_timeout": "15000",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
}
MIGRATION_LOCK = 0x776F726C64
_SQLITE = "sqlite:///"


def connect(address: str) -> Engine:
    if address.startswith(_SQLITE):
        # Taken as it is: a folder's name may hold `?` or `%`.
        return _sqlite(Path(address.removeprefix(_SQLITE)))
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError(
            "WORLDBOARD_DATABASE_URL must be sqlite:///PATH or postgresql://USER@HOST/DATABASE."
        )
    return _postgresql(url)


def _postgresql(url: URL) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={**_GIVE_UP_ON_SILENCE, **url.query}),
        pool_pre_ping=True,
    )

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A process that is paused or cut off in mid-write must not keep its rows locked for ever.
        if connection.get_execution_options().get(WRITES):
            connection.exec_driver_sql(
                f"SET LOCAL idle_in_transaction_session_timeout = '{IDLE_WRITER_SECONDS}s'"
            )

    return engine


def _sqlite(path: Path) -> Engine:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": 30})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: Any) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A reader that turns writer fails at once if another wrote; one that says so first waits.
        writes = connection.get_execution_options().get(WRITES)
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine


def migrate(engine: Engine) -> None:
    """Safe when several roles start at once."""
    on_sqlite = engine.dialect.name == "sqlite"
    try:
        with (
            # Turning WAL on does not wait for other connections, so they take turns here.
            FileLock(f"{engine.url.database}.lock") if on_sqlite else nullcontext(),
            engine.execution_options(**{WRITES: True}).begin() as connection,
        ):
            if not on_sqlite:
                connection.execute(text(f"SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"))
            if _schema.revision_of(connection) != _schema.revisions()[0]:
                _schema.upgrade(connection, "head")
    except DBAPIError as error:
        address = engine.url.difference_update_query([*_GIVE_UP_ON_SILENCE, "password"])
        raise PlatformError(
            f"The database at {address} cannot be opened: {str(error.orig).strip()}. "
            "Check --data or WORLDBOARD_DATABASE_URL."
        ) from error
