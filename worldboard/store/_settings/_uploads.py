"""What may be uploaded, and from where."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, field_validator

from worldboard._environment import FromEnvironment
from worldboard.limits import MIB
from worldboard.store._settings._hosts import HOST, check_origins, listed

LARGEST_PART_MIB = 64

_REGISTRY = re.compile(rf"(https?://)?{HOST}(/[a-z0-9._-]+)*/?")
_LOGIN = re.compile(rf"{HOST}=[^:]+:.+")


class UploadSettings(FromEnvironment):
    max_upload_mib: int = Field(default=8192, ge=1)
    upload_part_mib: int = Field(default=8, ge=1, le=LARGEST_PART_MIB)
    upload_hours: float = Field(default=24, gt=0, le=24 * 365)
    """How long an upload in parts is kept after its last use."""
    open_uploads: int = Field(default=8, ge=1)
    """The unfinished uploads that one user may have."""
    image_registries: str = ""
    """Where an image may be submitted from by reference: each `[http://]HOST[/PATH]`."""
    registry_logins: str = Field(default="", repr=False)
    """Each `HOST=USER:PASSWORD`, with spaces between them."""
    registry_backends: Annotated[str, AfterValidator(check_origins)] = ""
    """The private or plain-http hosts that a registry may send us to, for tokens or layers."""

    @property
    def max_upload_bytes(self) -> int:
        return self.max_upload_mib * MIB

    @property
    def upload_part_bytes(self) -> int:
        return self.upload_part_mib * MIB

    @field_validator("image_registries")
    @classmethod
    def _check_registries(cls, value: str) -> str:
        if not all(map(_REGISTRY.fullmatch, listed(value))):
            raise ValueError("give each as registry.example.org or registry.example.org/path")
        return value

    @field_validator("registry_logins")
    @classmethod
    def _check_logins(cls, value: str) -> str:
        if not all(map(_LOGIN.fullmatch, value.split())):
            raise ValueError("give each as host=user:password, with spaces between them")
        return value
