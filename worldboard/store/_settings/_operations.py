"""How a site is watched."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from worldboard._environment import FromEnvironment


class OperationSettings(FromEnvironment):
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    metrics_token: str | None = Field(default=None, min_length=16, repr=False)
    """A bearer token that opens /metrics and nothing else."""
    startup_seconds: float = Field(default=60.0, ge=0, allow_inf_nan=False)
    """How long a role waits for a database or blob store that does not answer yet."""
    health_file: Path | None = None
    """Where a worker leaves word for `worldboard health`."""

    @field_validator("log_format", "log_level", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value
