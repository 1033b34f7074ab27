"""The budget and the means that every task of a version has."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from worldboard.limits import Limits

FAMILY = "research"
STARTER_PACKAGES = ("pyarrow", "safetensors", "torch")
MARKS = (25, 50, 75, 100)
"""Progress is measured at these percentages of the budget."""

_Package = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Terms(BaseModel):
    """What an organiser may choose. Each description is the help of its setting."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    budget_seconds: float = Field(
        default=120.0, ge=1, le=7 * 86400, description="seconds of commands in one episode"
    )
    calls: int = Field(default=100, ge=1, le=5000, description="calls in one episode")
    preset: Literal["small", "full"] = Field(
        default="small", description="the starter's size: small or full"
    )
    control: bool = Field(
        default=True, description="whether each episode also trains the unchanged starter"
    )
    train_episodes: int = Field(default=1000, ge=8, le=10**6, description="episodes to train on")
    val_episodes: int = Field(default=128, ge=8, le=10**5, description="episodes to validate on")
    windows: int = Field(default=128, ge=8, le=1024, description="hidden contexts in one episode")
    predict_seconds: float = Field(
        default=120.0, ge=1, le=86400, description="a model's time for all of them"
    )
    gpus: int = Field(default=0, ge=0, le=64, description="GPUs of a command")
    command_cpus: float = Field(default=1.0, ge=0.1, le=1024, description="cores of a command")
    command_memory_mib: int = Field(
        default=4096, ge=256, le=2**22, description="memory of a command"
    )
    workspace_mib: int = Field(default=1024, ge=8, le=2**22, description="size of the workspace")
    model_mib: int = Field(default=256, ge=1, le=2**20, description="size of a saved model")
    packages: tuple[_Package, ...] = Field(
        default=STARTER_PACKAGES, description="what a command may import beyond numpy, or none"
    )

    def limits(self, seconds: float) -> Limits:
        """Of a command that runs an agent's code."""
        return Limits(
            memory_mib=self.command_memory_mib,
            cpus=self.command_cpus,
            processes=max(256, int(32 * self.command_cpus)),
            scratch_mib=512,
            output_mib=64,
            episode_seconds=seconds,
            gpus=self.gpus,
        )


class Rules(Terms):
    fingerprints: dict[str, str]
    """Of each game. Data is drawn when it is needed, so these stand for it in the digest."""
