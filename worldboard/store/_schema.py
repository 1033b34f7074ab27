"""Schema versions: which one a database has, upgrading it, and the tables of each."""

from functools import cache
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, Table, create_engine, inspect

from worldboard.errors import InputError

VERSION_TABLE = "alembic_version"

_MIGRATIONS = Path(__file__).parents[1] / "migrations"


@cache
def revisions() -> list[str]:
    """Those that this release knows, the latest first."""
    return [each.revision for each in ScriptDirectory.from_config(_config()).walk_revisions()]


def stored_revision(connection: Connection) -> str | None:
    """None for a database that holds no site."""
    return MigrationContext.configure(connection).get_current_revision()


def revision_of(connection: Connection) -> str | None:
    """`stored_revision`, but raises InputError for a later release's."""
    revision = stored_revision(connection)
    if revision is not None and revision not in revisions():
        raise InputError(
            f"The database has schema {revision}, from a later Worldboard. Upgrade this one."
        )
    return revision


def upgrade(connection: Connection, revision: str) -> None:
    command.upgrade(_config(connection), revision)


def tables_of(connection: Connection, revision: str) -> list[Table]:
    """Parents first. Whatever else the database holds is not the site's."""
    metadata = MetaData()
    metadata.reflect(connection, only=_names(revision))
    return metadata.sorted_tables


def _config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


@cache
def _names(revision: str) -> list[str]:
    engine = create_engine("sqlite://")
    with engine.begin() as connection:
        upgrade(connection, revision)
        names = inspect(connection).get_table_names()
    engine.dispose()
    return [name for name in names if name != VERSION_TABLE]
