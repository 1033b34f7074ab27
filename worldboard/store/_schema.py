"""The tables of any schema version, as a database has them."""

from functools import cache

from alembic import command
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, Table, create_engine, inspect

from worldboard.errors import InputError
from worldboard.store import _database

VERSION_TABLE = "alembic_version"


def revision_of(connection: Connection) -> str | None:
    """None for a database that holds no site. Raises InputError for a later release's."""
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision is not None and not is_known(revision):
        raise InputError(
            f"The database has schema {revision}, from a later Worldboard. Upgrade this one."
        )
    return revision


def is_known(revision: str) -> bool:
    return revision in _revisions()


def upgrade(connection: Connection, revision: str) -> None:
    command.upgrade(_database.alembic_config(connection), revision)


def tables_of(connection: Connection, revision: str) -> list[Table]:
    """Parents first. Whatever else the database holds is not the site's."""
    metadata = MetaData()
    metadata.reflect(connection, only=_names(revision))
    return metadata.sorted_tables


@cache
def _revisions() -> list[str]:
    with create_engine("sqlite://").connect() as connection:
        config = _database.alembic_config(connection)
    return [each.revision for each in ScriptDirectory.from_config(config).walk_revisions()]


@cache
def _names(revision: str) -> list[str]:
    engine = create_engine("sqlite://")
    with engine.begin() as connection:
        upgrade(connection, revision)
        names = inspect(connection).get_table_names()
    engine.dispose()
    return [name for name in names if name != VERSION_TABLE]
