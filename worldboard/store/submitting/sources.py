"""What a submission is made from: a file, parts still to be joined, or an image to be pulled."""

from dataclasses import dataclass, fields
from typing import Self

from sqlmodel import Session, col, select

from worldboard.errors import InputError
from worldboard.store.tables import ALIVE, AWAITED, Submission


class DamagedError(InputError):
    """The bytes are not those that the sender described. Sending them again may help."""


@dataclass(frozen=True)
class Source:
    """Its fields are a submission's columns. `blob` is only ever a digest that we computed."""

    size: int
    blob: str = AWAITED
    upload_id: str | None = None
    parts_digest: str | None = None
    claimed_sha256: str | None = None
    image: str | None = None
    image_digest: str | None = None

    @property
    def arrived(self) -> bool:
        return self.blob != AWAITED

    @property
    def sha256(self) -> str | None:
        return self.blob if self.arrived else self.claimed_sha256

    def is_same(self, other: Self) -> bool:
        """Within one team, where a false claim can mislead only those who made it."""
        if self.image_digest and self.image_digest == other.image_digest:
            return True
        if self.arrived and other.arrived:
            return self.blob == other.blob
        pairs = ((self.sha256, other.sha256), (self.parts_digest, other.parts_digest))
        agreements = [ours == theirs for ours, theirs in pairs if ours and theirs]
        return bool(agreements) and all(agreements)


def alike(session: Session, version_id: int, team_id: int, source: Source) -> dict[str, Source]:
    """The team's live submissions to the version that may be the same, oldest first, by id."""
    columns = [getattr(Submission, field.name) for field in fields(Source)]
    likeness = col(Submission.size) == source.size
    if source.image_digest:
        likeness |= col(Submission.image_digest) == source.image_digest
    found = select(Submission.id, *columns).where(
        Submission.version_id == version_id,
        Submission.team_id == team_id,
        col(Submission.status).in_(ALIVE),
        likeness,
    )
    rows = session.exec(found.order_by(col(Submission.submitted_at)))
    return {id: Source(*values) for id, *values in rows}


def check_claim(digest: str, claim: str | None) -> None:
    """Raises DamagedError."""
    if claim not in (None, digest):
        raise DamagedError(
            f"The file arrived with the SHA-256 {digest}, and not {claim} as stated. It may have "
            "changed while it was sent. This costs no quota: send it again."
        )
