"""Each episode's provenance, model exchanges and hash chain, and a submission's provenance."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("episode_result", sa.Column("provenance", sa.JSON()))
    op.add_column("episode_result", sa.Column("exchanges_blob", sa.String()))
    op.add_column("episode_result", sa.Column("chain", sa.String()))
    op.add_column("submission", sa.Column("provenance", sa.JSON()))
