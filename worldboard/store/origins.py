"""Adds to a submission's status how it came: in parts, or by a registry reference."""

from collections.abc import Sequence

from sqlalchemy import false
from sqlmodel import col, select

from worldboard import schemas
from worldboard.store import status
from worldboard.store._site import Site
from worldboard.store.accounts import Account
from worldboard.store.tables import Membership, Submission
from worldboard.store.tables._submissions import AWAITED


def get(site: Site, submission_id: str, reader: Account | None) -> schemas.Submission:
    """Raises NotFoundError."""
    return added_to(site, [status.get(site, submission_id, reader)], reader)[0]


def added_to(
    site: Site, described: Sequence[schemas.Submission], reader: Account | None
) -> list[schemas.Submission]:
    own_teams = select(Membership.team_id).where(
        Membership.user_id == reader.id if reader else false()
    )
    is_own = col(Submission.team_id).in_(own_teams)
    columns = select(
        Submission.id, Submission.claimed_sha256, Submission.image, Submission.image_digest
    )
    query = columns.add_columns(is_own).where(
        col(Submission.id).in_([each.id for each in described])
    )
    with site.reading() as session:
        rows = {id: rest for id, *rest in session.connection().execute(query)}
    shown = []
    for each in described:
        claim, image, image_digest, own = rows.get(each.id) or (None,) * 4
        arrived = each.sha256 != AWAITED
        origin = {
            "arrived": arrived,
            "sha256": each.sha256 if arrived else claim or "",
            # Whoever knows the name can run the image, and an upload is never published.
            "image": image if own or (reader and reader.is_organiser) else None,
            "image_digest": image_digest,
        }
        shown.append(each.model_copy(update=origin))
    return shown
