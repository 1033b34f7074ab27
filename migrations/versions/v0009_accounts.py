"""Roles, invitations, the scopes of tokens, outside log-ins and the audit log."""

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    pass
