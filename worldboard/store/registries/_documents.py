"""Manifests and indexes, in Docker's spelling and in the OCI's."""

from pydantic import BaseModel, Field

_OCI, _DOCKER = "application/vnd.oci.image", "application/vnd.docker"

OCI_MANIFEST = f"{_OCI}.manifest.v1+json"
INDEXES = (f"{_OCI}.index.v1+json", f"{_DOCKER}.distribution.manifest.list.v2+json")
ACCEPT = ", ".join((*INDEXES, OCI_MANIFEST, f"{_DOCKER}.distribution.manifest.v2+json"))
CONFIGS = (f"{_OCI}.config.v1+json", f"{_DOCKER}.container.image.v1+json")


class Platform(BaseModel):
    os: str = ""
    architecture: str = ""
    variant: str = ""

    def __str__(self) -> str:
        return f"{self.os}/{self.architecture}"


class Descriptor(BaseModel):
    media_type: str = Field(default="", alias="mediaType")
    digest: str = Field(pattern=r"^sha256:[0-9a-f]{64}$")
    size: int = Field(ge=0)
    urls: list[str] | None = None
    platform: Platform | None = None

    @property
    def is_foreign(self) -> bool:
        """Its bytes are kept outside the registry, wherever the image's author says."""
        return bool(self.urls) or any(
            word in self.media_type for word in (".foreign.", ".nondistributable.")
        )


class Index(BaseModel):
    manifests: list[Descriptor]


class Manifest(BaseModel):
    config: Descriptor
    layers: list[Descriptor]

    @property
    def pieces(self) -> list[Descriptor]:
        """Each once: an image may repeat a layer."""
        return list({each.digest: each for each in (self.config, *self.layers)}.values())

    @property
    def size(self) -> int:
        return sum(each.size for each in self.pieces)
