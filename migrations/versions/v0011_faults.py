"""Why the site failed a submission, kept for its admins."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("submission", sa.Column("site_fault", sa.String()))
    # Until now, only the error's words told that the site had given up or lacked something.
    op.execute(
        "UPDATE submission SET site_fault = error WHERE status = 'failed' AND NOT charged AND ("
        "error LIKE 'The service could not %' OR error LIKE 'This needs a worker %' "
        "OR error LIKE 'This benchmark%' OR error LIKE 'Under the runtime %' "
        "OR error LIKE 'The upstream % The organiser must %' "
        "OR error LIKE 'The upstream % Set needs_key %')"
    )
