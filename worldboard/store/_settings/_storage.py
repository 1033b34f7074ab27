"""How blobs are kept and collected."""

from pathlib import Path

from pydantic import Field

from worldboard._environment import FromEnvironment


class StorageSettings(FromEnvironment):
    blob_cache_dir: Path | None = None
    """With S3: where uploads are staged, and copies of blobs are kept."""
    blob_cache_mib: int = Field(default=4096, ge=0)
    collect_every_hours: float = Field(default=24, ge=0, allow_inf_nan=False)
    """0 leaves collection to `worldboard collect`."""
    collect_grace_hours: float = Field(default=24, ge=1, allow_inf_nan=False)
    """How old a blob must be to go in the trash, and how long it then stays there."""
