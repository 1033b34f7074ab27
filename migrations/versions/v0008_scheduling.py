"""Fair shares, queues by resource, and what admins see of jobs and workers."""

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
    op.add_column("job", sa.Column("team_id", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("job", sa.Column("turn", sa.Integer(), nullable=False, server_default="2"))
    op.execute(
        "UPDATE job SET "
        "team_id = coalesce((SELECT team_id FROM submission WHERE id = job.submission_id), 0), "
        "turn = CASE WHEN background THEN 3 WHEN kind IN ('rank', 'conditions') THEN 0 "
        "WHEN kind = 'prepare' THEN 1 ELSE 2 END"
    )
    op.create_index("ix_job_resource_team_id_turn_id", "job", ["resource", "team_id", "turn", "id"])
    op.create_index("ix_job_leased_until", "job", ["leased_until"])
    op.create_table(
        "share",
        sa.Column("team_id", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("resource", sa.String(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("team_id", "resource", name="pk_share"),
    )
