"""Decides whether a database may be replaced by a backup."""

import sqlite3
import time
from contextlib import closing

from sqlalchemy import Connection, Engine, inspect, text

from worldboard.errors import ConflictError
from worldboard.store import _schema

# A site that was only started has shipped benchmarks and their baselines, and none of these.
_SIGNS_OF_USE = {
    "account": ("users", "account"),
    "version": ("imported benchmark versions", "version WHERE coalesce(edition, 0) = 0"),
    "snapshot": ("snapshots", "snapshot"),
    "play": ("plays", "play"),
}
_OTHER_SESSIONS = (
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND usename = current_user AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
)
_PATIENCE_SECONDS = 1


def refuse_if_used(connection: Connection, restored_id: str) -> str | None:
    """Gives the id of the unused site that is there, if any. Raises ConflictError."""
    if _schema.revision_of(connection) is None:
        return None
    site_id: str | None = connection.scalar(text("SELECT site_id FROM installation"))
    present = inspect(connection).get_table_names()
    counts = {
        what: connection.scalar(text(f"SELECT count(*) FROM {rows}"))
        for table, (what, rows) in _SIGNS_OF_USE.items()
        if table in present
    }
    if found := [f"{what}: {count}" for what, count in counts.items() if count]:
        same = ", as it is the backup's own site or was restored already" * (site_id == restored_id)
        raise ConflictError(
            f"The site is not empty ({', '.join(found)}){same}. Nothing was changed. Restore into "
            "a new data folder or database."
        )
    return site_id


def refuse_if_running(engine: Engine) -> None:
    """A role that has the site open would go on with the secrets of the one that is replaced."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while _is_open_elsewhere(engine):
        if time.monotonic() > deadline:
            raise ConflictError(
                "Something else has the database open. Stop `serve`, or every web and worker "
                "role, and restore again. If it is only a pooler or a monitor, give "
                "--ignore-connections."
            )
        time.sleep(0.2)


def _is_open_elsewhere(engine: Engine) -> bool:
    engine.dispose()
    if engine.dialect.name != "sqlite":
        with engine.connect() as connection:
            return bool(connection.scalar(text(_OTHER_SESSIONS)))
    with closing(sqlite3.connect(str(engine.url.database), timeout=0)) as alone:
        try:
            # In WAL mode each open connection holds a shared lock, even when idle.
            alone.execute("PRAGMA locking_mode = EXCLUSIVE")
            alone.execute("BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
