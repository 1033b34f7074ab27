"""Queues by resource, and what admins see of jobs and workers."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("job", sa.Column("worker", sa.String()))
    op.add_column("job", sa.Column("last_error", sa.String()))
    op.add_column("job", sa.Column("resource", sa.String(), nullable=False, server_default="cpu"))
    op.add_column("worker", sa.Column("host", sa.String(), nullable=False, server_default=""))
    op.add_column(
        "worker", sa.Column("resources", sa.String(), nullable=False, server_default="cpu")
    )
    op.add_column(
        "worker", sa.Column("draining", sa.Boolean(), nullable=False, server_default=sa.false())
    )
