"""Keys to language models' upstreams, and what episodes have spent there."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "model_key",
        sa.Column("owner", sa.String(), nullable=False),
        sa.Column("upstream", sa.String(), nullable=False),
        sa.Column("origin", sa.String(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("set_by", sa.Integer(), nullable=False),
        sa.Column("set_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["set_by"], ["account.id"], name="fk_model_key_set_by"),
        sa.PrimaryKeyConstraint("owner", "upstream", name="pk_model_key"),
    )
    amounts = {"requests": sa.Integer, "tokens": sa.BigInteger, "usd": sa.Float}
    op.create_table(
        "model_spend",
        sa.Column("attempt", sa.String(), nullable=False),
        sa.Column("upstream", sa.String(), nullable=False),
        sa.Column("payer", sa.String(), nullable=False),
        sa.Column("submission_id", sa.String(), nullable=False),
        sa.Column("team_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("fence", sa.Integer(), nullable=False),
        sa.Column("counts", sa.Boolean(), nullable=False),
        sa.Column("outage", sa.Boolean(), nullable=False),
        *(
            sa.Column(f"{state}_{name}", kind(), nullable=False)
            for state in ("spent", "held", "lost")
            for name, kind in amounts.items()
        ),
        sa.ForeignKeyConstraint(["team_id"], ["team.id"], name="fk_model_spend_team_id"),
        sa.PrimaryKeyConstraint("attempt", "upstream", "payer", name="pk_model_spend"),
    )
    op.create_index("ix_model_spend_submission_id", "model_spend", ["submission_id"])
