"""What may be uploaded, and from where."""

from pydantic import Field

from worldboard._environment import FromEnvironment
from worldboard.limits import MIB


class UploadSettings(FromEnvironment):
    max_upload_mib: int = Field(default=8192, ge=1)

    @property
    def max_upload_bytes(self) -> int:
        return self.max_upload_mib * MIB
