"""Looks at a site's database without opening the site, which would make or upgrade it."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, col, select

from worldboard._logs import masked
from worldboard.errors import PlatformError
from worldboard.store import _database
from worldboard.store._settings import Settings
from worldboard.store.tables import Version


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
