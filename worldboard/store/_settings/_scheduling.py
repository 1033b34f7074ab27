"""How work is shared out, and taken back."""

from pydantic import Field, field_validator

from worldboard._environment import FromEnvironment
from worldboard.store.tables import RESOURCES

_YEAR = 365 * 86400


class SchedulingSettings(FromEnvironment):
    lease_seconds: float = Field(default=15.0, ge=1, le=_YEAR)
    """How long a silent worker keeps its job."""
    max_attempts: int = Field(default=10, ge=1)
    """Tries at one job without progress, after which the submission fails, uncharged."""
    turn_seconds: float = Field(default=10.0, ge=0, le=_YEAR)
    """How long a job keeps its worker before it may have to give way to another team."""
    resources: str | None = None
    """The queues that a worker serves, with commas between them. By default, all that it can."""
    resource_wait_seconds: float = Field(default=600.0, ge=0, le=_YEAR)
    """How long a submission waits for a resource that no worker offers."""
    drain_seconds: float = Field(default=7.0, ge=0, le=_YEAR)
    """For the episode in hand, after SIGTERM. The default fits the 10 s of `docker stop`."""
    stall_seconds: float = Field(default=3600.0, ge=1, le=_YEAR)
    """How long a job may give no sign of life before its worker gives it up, and exits."""

    @field_validator("resources")
    @classmethod
    def _known_resources(cls, value: str | None) -> str | None:
        if value is None:
            return None
        names = set(value.lower().replace(",", " ").split())
        if not names or not names.issubset(RESOURCES):
            raise ValueError("give cpu, gpu or cpu,gpu")
        return ",".join(sorted(names))
