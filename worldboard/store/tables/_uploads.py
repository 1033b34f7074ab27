"""Uploads that arrive in parts, and the keys that make handing one in safe to repeat."""

import secrets
from datetime import datetime

from sqlalchemy import JSON, BigInteger
from sqlmodel import Field, SQLModel


class Upload(SQLModel, table=True):
    id: str = Field(default_factory=lambda: secrets.token_hex(16), primary_key=True)
    user_id: int = Field(foreign_key="account.id", index=True)
    file_name: str
    size: int = Field(sa_type=BigInteger)
    part_bytes: int
    claimed_sha256: str | None = None
    """The sender's word, which is never taken for a blob's key."""
    fingerprint: str | None = None
    handed_in: bool = False
    parts_digest: str | None = None
    """Of its parts' digests, once it is handed in."""
    blob: str | None = None
    """The whole file, once a worker has joined it. Its parts are gone then."""
    used_at: datetime
    expires_at: datetime

    @property
    def part_count(self) -> int:
        return -(-self.size // self.part_bytes)


class UploadPart(SQLModel, table=True):
    """Written once, and never changed."""

    __tablename__ = "upload_part"

    upload_id: str = Field(foreign_key="upload.id", ondelete="CASCADE", primary_key=True)
    position: int = Field(primary_key=True)
    blob: str


class IdempotencyKey(SQLModel, table=True):
    __tablename__ = "idempotency_key"

    user_id: int = Field(foreign_key="account.id", primary_key=True)
    key: str = Field(primary_key=True)
    request_digest: str
    submission_id: str = Field(foreign_key="submission.id", ondelete="CASCADE")
    duplicate: bool
    added_conditions: list[str] | None = Field(default=None, sa_type=JSON)
    """None until a duplicate has been given the conditions that were asked for."""
