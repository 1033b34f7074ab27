"""Sites leave their names in a blob store, so that none collects what another needs."""

import hashlib
import os
from pathlib import Path

from sqlalchemy import Engine, text
from sqlalchemy.exc import DBAPIError, ProgrammingError

from worldboard.errors import PlatformError
from worldboard.store.blobs import Blobs, FolderBlobs, MissingBlob

UNKNOWN = "unknown"
"""Stands for whoever wrote the blobs that a store held before it held any name."""


def name_of(site_id: str, engine: Engine, blobs: Blobs) -> str:
    """A copy of a database has the same id, so the name also tells where the database is."""
    if engine.dialect.name == "sqlite":
        place = str(Path(str(engine.url.database)).resolve())
        if isinstance(blobs, FolderBlobs):
            # So that a data folder may move.
            place = os.path.relpath(place, blobs.root.resolve())
    else:
        place = _postgresql_place(engine)
    return f"{site_id}-{hashlib.sha256(os.fsencode(place)).hexdigest()[:8]}"


def claim(site_id: str, engine: Engine, blobs: Blobs) -> str:
    """Call before writing the first blob. Gives the site's name."""
    name = name_of(site_id, engine, blobs)
    if name in blobs.sites():
        return name
    # In this order, as another role of this site may be writing its name and then a blob.
    has_blobs = next(blobs.kept(), None) is not None
    if has_blobs and not blobs.sites() and not _is_own_data_folder(engine, blobs):
        blobs.add_site(UNKNOWN)
    blobs.add_site(name)
    return name


def _postgresql_place(engine: Engine) -> str:
    database = "SELECT oid || datname FROM pg_database WHERE datname = current_database()"
    try:
        with engine.connect() as connection:
            place = str(connection.scalar(text(database)))
            try:
                cluster = "SELECT system_identifier FROM pg_control_system()"
                return f"{connection.scalar(text(cluster))}/{place}"
            except ProgrammingError:
                # Some hosted servers keep it to themselves.
                return f"{engine.url.host}/{place}"
    except DBAPIError as error:
        raise PlatformError(f"The database does not answer: {error.orig}") from error


def _is_own_data_folder(engine: Engine, blobs: Blobs) -> bool:
    """A data folder from before sites left their names, with the database that filled it."""
    database = Path(str(engine.url.database))
    if not isinstance(blobs, FolderBlobs) or database != blobs.root.with_name("worldboard.db"):
        return False
    try:
        with engine.connect() as connection:
            first = connection.scalar(text("SELECT digest FROM version ORDER BY id LIMIT 1"))
        return bool(blobs.size(str(first)))
    except (DBAPIError, MissingBlob):
        return False
