"""Looks at a site's database without opening the site, which would make or upgrade it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Engine, inspect, text
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, SQLModel, col, func, select

from worldboard._logs import masked
from worldboard.errors import PlatformError
from worldboard.store import _database, _schema
from worldboard.store._settings import Settings
from worldboard.store._vault import Vault
from worldboard.store.blobs import folder_of
from worldboard.store.tables import (
    AWAITED,
    EpisodeResult,
    Installation,
    ModelKey,
    Submission,
    Version,
    now,
)


def database_file(settings: Settings) -> Path | None:
    """None unless it is SQLite."""
    _, is_sqlite, path = settings.database_url.partition("sqlite:///")
    return Path(path) if is_sqlite else None


def blob_folder(settings: Settings) -> Path | None:
    """None if the blobs are on a server."""
    return folder_of(settings.blob_url) if settings.blob_url else None


@contextmanager
def connected(settings: Settings) -> Iterator[Engine]:
    """Raises InputError for a wrong address, and PlatformError for whatever the database fails."""
    engine = _database.connect(settings.database_url)
    try:
        yield engine
    except DBAPIError as error:
        raise unusable(settings, error) from None
    finally:
        engine.dispose()


def reach(settings: Settings) -> None:
    with connected(settings) as engine:
        engine.connect().close()


def unusable(settings: Settings, error: DBAPIError) -> PlatformError:
    address, cause = masked(settings.database_url), masked(" ".join(str(error.orig).split()))
    return PlatformError(
        f"The database at {address} cannot be opened: {cause.rstrip('.?')}. "
        "Check --data or WORLDBOARD_DATABASE_URL."
    )


def manifest_keys(engine: Engine, most: int) -> list[str]:
    """The blobs of the newest versions."""
    with Session(engine) as session:
        newest = select(Version.digest).order_by(col(Version.id).desc())
        return list(session.exec(newest.limit(most)))


def schema_of(engine: Engine) -> tuple[str | None, list[str]]:
    """Its revision, and those that this release knows, the latest first."""
    with engine.connect() as connection:
        return _schema.stored_revision(connection), _schema.revisions()


def missing_columns(engine: Engine) -> list[str]:
    """As TABLE.COLUMN."""
    tables = inspect(engine).get_multi_columns()
    present = {f"{table}.{it['name']}" for (_, table), columns in tables.items() for it in columns}
    needed = (column for table in SQLModel.metadata.tables.values() for column in table.columns)
    return sorted({f"{column.table.name}.{column.name}" for column in needed} - present)


def damage_of(engine: Engine) -> str | None:
    """PostgreSQL looks after its own files."""
    if engine.dialect.name != "sqlite":
        return None
    with engine.connect() as connection:
        verdict: str = connection.scalar(text("PRAGMA quick_check(1)"))
    return None if verdict == "ok" else verdict


def obstacle_to_writing(engine: Engine) -> str | None:
    if engine.dialect.name == "sqlite":
        may_write = os.access(str(engine.url.database), os.W_OK)
        return None if may_write else "This user may not write to the database's file."
    with engine.connect() as connection:
        read_only = connection.scalar(text("SHOW transaction_read_only"))
    return "The database is read-only." if read_only == "on" else None


def seconds_ahead(session: Session) -> float:
    """How far this machine's clock is ahead of PostgreSQL's."""
    session.connection()
    before = now()
    theirs = session.exec(select(func.clock_timestamp())).one()
    return float((before + (now() - before) / 2 - theirs).total_seconds())


def sample_of_blobs(session: Session, each: int) -> list[str]:
    """Keys drawn at random from the manifests, the uploads and the evidence."""
    keys: set[str] = set()
    for column in (Version.digest, Submission.blob, EpisodeResult.evidence_blob):
        keys.update(session.exec(select(column).order_by(func.random()).limit(each)))
    return sorted(keys - {AWAITED})


def count_model_keys(session: Session, vault: Vault | None) -> tuple[int, int]:
    """All that are stored, and those of them that the vault does not open."""
    site_id = session.exec(select(Installation.site_id)).first() or ""
    opened = [
        vault and vault.open(row.sealed, row.binding(site_id))
        for row in session.exec(select(ModelKey))
    ]
    return len(opened), opened.count(None)
