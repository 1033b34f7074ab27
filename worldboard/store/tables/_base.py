"""What all tables share, and the row that is the site itself."""

from datetime import UTC, datetime
from typing import ClassVar

from sqlmodel import Field, SQLModel

# Named constraints are what lets a later migration alter them on SQLite.
SQLModel.metadata.naming_convention = {
    "pk": "pk_%(table_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
}


def now() -> datetime:
    return datetime.now(UTC)


class Installation(SQLModel, table=True):
    ONLY: ClassVar[int] = 1

    id: int = Field(default=ONLY, primary_key=True)
    site_id: str
    secret: str
    cookie_key: str
