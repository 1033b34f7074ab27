"""The extra conditions that a version has every submission play, and those of each submission."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("version", sa.Column("conditions", sa.JSON()))
    op.add_column("submission", sa.Column("conditions", sa.JSON()))
