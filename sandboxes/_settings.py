"""What an organiser can set about sandboxes."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator
from pydantic_settings import NoDecode

from worldboard._environment import FromEnvironment


def _user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "worldboard"


class SandboxSettings(FromEnvironment):
    sandbox: Literal["auto", "docker", "bubblewrap"] = "auto"
    sandbox_runtime: str | None = None
    """The Docker runtime for every sandbox: `runsc` for gVisor."""
    sandbox_gpus: Annotated[tuple[str, ...], NoDecode] = ()
    """The indices or UUIDs of the GPUs that this worker may grant. With none, the engine picks."""
    sandbox_cache: Path = Field(default_factory=_user_cache)
    """Holds locks, files in transit, shared folders and bubblewrap's images."""
    image_mib: int = Field(default=20 * 1024, ge=1)
    """The most that a submission may unpack to."""
    image_files: int = Field(default=500_000, ge=1)
    build_seconds: float = Field(default=900.0, gt=0)
    """Unpacking and building one submission, together."""
    base_registries: Annotated[tuple[str, ...], NoDecode] = ("docker.io",)
    """Where a Dockerfile's FROM may pull public images from."""
    host_bases: Annotated[tuple[str, ...], NoDecode] = ()
    """Patterns, such as `python:*`, for the engine's own images that FROM may use."""

    keep_agent_hours: float = Field(default=6.0, gt=0, le=10**6)
    """How long an unused image of an upload is kept, and a base that was pulled for one."""
    keep_cache_hours: float = Field(default=168.0, gt=0, le=10**6)
    """The same for shared folders and our own images, which cost more to make again."""

    @field_validator("sandbox_gpus", "base_registries", "host_bases", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        if isinstance(value, str):
            return [name for name in value.replace(",", " ").split() if name != "none"]
        return value
