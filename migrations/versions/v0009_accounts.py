"""Roles, invitations, the scopes of tokens, outside log-ins and the audit log."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _extend_accounts()
    _add_invitations()
    _add_ways_in()
    _add_audit_log()


def _extend_accounts() -> None:
    op.add_column(
        "account",
        sa.Column("is_organiser", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("account", sa.Column("suspended_at", _MOMENT))
    op.add_column("account", sa.Column("email", sa.String()))
    # Nothing says who founded a team, so its members stay equals.
    op.add_column(
        "membership", sa.Column("is_owner", sa.Boolean(), nullable=False, server_default=sa.true())
    )
    op.add_column("api_token", sa.Column("scope", sa.String()))
    for name in ("expires_at", "last_used_at", "revoked_at"):
        op.add_column("api_token", sa.Column(name, _MOMENT))


def _add_invitations() -> None:
    op.create_table(
        "invitation",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.String()),
        sa.Column("team_id", sa.Integer()),
        sa.Column("invitee_id", sa.Integer()),
        sa.Column("inviter_id", sa.Integer()),
        sa.Column("admits", sa.Boolean(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("expires_at", _MOMENT, nullable=False),
        sa.Column("ending", sa.String()),
        sa.ForeignKeyConstraint(["team_id"], ["team.id"], name="fk_invitation_team_id"),
        sa.ForeignKeyConstraint(["invitee_id"], ["account.id"], name="fk_invitation_invitee_id"),
        sa.ForeignKeyConstraint(["inviter_id"], ["account.id"], name="fk_invitation_inviter_id"),
        sa.PrimaryKeyConstraint("id", name="pk_invitation"),
        sa.UniqueConstraint("sha256", name="uq_invitation_sha256"),
    )
    op.create_index("ix_invitation_team_id", "invitation", ["team_id"])
    op.create_index("ix_invitation_invitee_id", "invitation", ["invitee_id"])


def _add_ways_in() -> None:
    op.create_table(
        "account_link",
        sa.Column("sha256", sa.String(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.String(), nullable=False),
        sa.Column("email", sa.String()),
        sa.Column("maker_id", sa.Integer()),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("expires_at", _MOMENT, nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["account.id"], name="fk_account_link_user_id"),
        sa.PrimaryKeyConstraint("sha256", name="pk_account_link"),
    )
    op.create_index("ix_account_link_user_id", "account_link", ["user_id"])
    op.create_table(
        "outside_identity",
        sa.Column("issuer", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["account.id"], name="fk_outside_identity_user_id"),
        sa.PrimaryKeyConstraint("issuer", "subject", name="pk_outside_identity"),
        sa.UniqueConstraint("user_id", "issuer", name="uq_outside_identity_user_id_issuer"),
    )


def _add_audit_log() -> None:
    op.create_table(
        "audit_event",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", _MOMENT, nullable=False),
        sa.Column("actor_id", sa.Integer()),
        sa.Column("subject_id", sa.Integer()),
        sa.Column("token_id", sa.Integer()),
        *(
            sa.Column(name, sa.String(), nullable=False)
            for name in ("action", "target", "detail", "via", "address")
        ),
        sa.Column("refused", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_audit_event"),
    )
    for name in ("actor_id", "subject_id"):
        op.create_index(f"ix_audit_event_{name}", "audit_event", [name])
