"""Uploads that arrive in parts."""

from datetime import datetime

from pydantic import Field

from worldboard.schemas._shape import Shape
from worldboard.schemas._versions import Order

SHA256_PATTERN = r"^[0-9a-fA-F]{64}$"


class UploadOrder(Order):
    """A file that is about to be sent, and where to, so that a refusal comes before its bytes."""

    benchmark: str
    """The benchmark's slug."""
    size: int = Field(ge=0)
    """Of the whole file, in bytes."""
    sha256: str | None = Field(default=None, pattern=SHA256_PATTERN)
    """Of the whole file. With it, an earlier upload of yours of the same file goes on."""
    fingerprint: str | None = Field(default=None, max_length=200)
    """In place of `sha256`: any text by which to find this upload again."""
    restart: bool = False
    """Discard that earlier upload, and begin anew."""
    file_name: str = Field(default="", max_length=1000)
    """The submission's name, unless it is given another."""
    name: str | None = None
    """This and the next three are only checked. The submission states them again."""
    team: str | None = None
    version: int | None = None
    condition: str = ""


class UploadPart(Shape):
    position: int
    """From 0."""
    sha256: str


class Upload(Shape):
    id: str
    file_name: str
    size: int
    part_bytes: int
    """The size of every part but the last."""
    parts: list[UploadPart]
    """Those that have arrived. Empty once they are joined."""
    missing: list[int]
    """The positions of those still to be sent."""
    expires_at: datetime
    """Each use puts it off."""
