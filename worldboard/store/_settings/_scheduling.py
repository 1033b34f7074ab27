"""How work is shared out, and taken back."""

from pydantic import Field

from worldboard._environment import FromEnvironment


class SchedulingSettings(FromEnvironment):
    lease_seconds: float = Field(default=15.0, ge=1)
    """How long a silent worker keeps its job."""
    max_attempts: int = Field(default=10, ge=1)
    """Tries at one job without progress, after which the submission fails, uncharged."""
