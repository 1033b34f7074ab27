"""What one sandbox may use. A benchmark version freezes these with its data."""

import operator

from pydantic import BaseModel, ConfigDict, Field

MIB = 1024 * 1024


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    memory_mib: int = Field(default=2048, ge=32, le=2**22)
    cpus: float = Field(default=1.0, ge=0.01, le=1024)
    processes: int = Field(default=128, ge=8, le=2**16)
    """Processes and threads together."""
    scratch_mib: int = Field(default=256, ge=1, le=2**22)
    """The size of /tmp. Nothing else can be written but a small /dev/shm."""
    output_mib: int = Field(default=16, ge=1, le=1024)
    """stdout and stderr together, over one episode."""
    reply_seconds: float = Field(default=20.0, gt=0)
    """The wait for one call. The first includes the agent's start-up."""
    episode_seconds: float = Field(default=300.0, gt=0)
    """All the waits of one episode, added up."""
    # These two are written only when set, so that a version without them keeps its digest.
    gpus: int = Field(default=0, ge=0, le=64, exclude_if=operator.not_)
    kept_mib: int = Field(default=0, ge=0, le=2**22, exclude_if=operator.not_)
    """The size of /memory, a folder that outlives a restart within an episode. 0 grants none."""
