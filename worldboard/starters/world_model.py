"""What the trainer needs of a model, and what a model is given.

Shapes: B windows, T frames, N entities and C channels (x, y, alive, then the gameplay fields).
"""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from worldboard.starters.scales import Scales

CONTEXT, HORIZON = 8, 20
# The widths of the published tensors.
CHANNELS, REGISTRY, ACTIONS, GLOBALS, FIELDS = 23, 34, 7, 17, 14
FIRST_FIELD = 5


class UsageError(Exception):
    """Wrong data or options. It is shown without a traceback."""


@dataclass(frozen=True)
class Config:
    """The settings of every model. Each adds its own, and `--set` changes any."""

    steps: int = 2000
    batch_size: int = 16
    window: int = 12  # frames in a training window
    learning_rate: float = 3e-3
    weight_decay: float = 0.01
    warmup: float = 0.03  # the share of the run
    gradient_clip: float = 1.0
    width: int = 64
    bins: int = 16  # for models of tokens: sizes of move in each direction, and places to jump to
    pool_episodes: int = 256
    pool_mib: int = 192
    fresh_episodes: int = 1  # read into the pool at each step
    validations: int = 4
    validation_windows: int = 128
    threads: int = 1  # 0 takes every core
    device: str = "cpu"  # or cuda, or auto
    precision: str = "auto"  # mixed on a GPU; or float32, bfloat16, float16


# What the `full` presets share.
FULL: dict[str, Any] = {
    "steps": 50_000,
    "learning_rate": 5e-4,
    "width": 256,
    "bins": 64,
    "pool_episodes": 2048,
    "fresh_episodes": 2,
    "validations": 25,
    "validation_windows": 512,
    "threads": 0,
    "device": "auto",
}


@dataclass(frozen=True)
class Batch:
    """Windows of S steps. To train, `frames` holds all S + 1 frames; to predict, the first 8."""

    frames: Tensor  # [B, T, N, C]
    actions: Tensor  # [B, S, 7]; actions[t] leads from frame t to frame t + 1
    globals: Tensor  # [B, S, 17]; past the context, those of its last frame
    registry: Tensor  # [B, N, 34]
    mutable: Tensor  # [B, N]
    present: Tensor  # [B, N]; false for padding
    terminals: Tensor  # [B, S]; whether step t ends the episode. Zeros when predicting

    @classmethod
    def of(
        cls,
        *,
        frames: NDArray[Any],
        actions: NDArray[Any],
        context_globals: NDArray[Any],
        registry: NDArray[Any],
        mutable: NDArray[Any],
        terminals: NDArray[Any] | None = None,
    ) -> "Batch":
        def floats(array: NDArray[Any]) -> Tensor:
            return torch.from_numpy(np.array(array, np.float32))

        known = np.minimum(np.arange(actions.shape[1]), context_globals.shape[1] - 1)
        present = (mutable != 0) | registry.any(-1) | frames[:, :CONTEXT].any((1, 3))
        present[:, 0] = True  # Attention needs something to attend to.
        return cls(
            frames=floats(frames),
            actions=floats(actions),
            globals=floats(context_globals[:, known]),
            registry=floats(registry),
            mutable=torch.from_numpy(mutable != 0),
            present=torch.from_numpy(present),
            terminals=floats(np.zeros(actions.shape[:2]) if terminals is None else terminals),
        )

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, windows: slice) -> "Batch":
        return Batch(*(getattr(self, field.name)[windows] for field in fields(self)))

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(getattr(self, field.name).to(device) for field in fields(self)))


class WorldModel(nn.Module):
    presets: ClassVar[dict[str, Any]]

    def __init__(self, config: Config, scales: Scales) -> None:
        super().__init__()
        self.config, self.scales = config, scales

    def loss(self, batch: Batch) -> Tensor:
        raise NotImplementedError

    def rollout(self, batch: Batch, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        """The frames after the context [B, H, N, C], and the logits of their ending it [B, H]."""
        raise NotImplementedError


def shared_noise(like: Tensor, generator: torch.Generator) -> Tensor:
    """Uniform noise that is the same for each window, so that none depends on its batch."""
    return torch.rand((1, *like.shape[1:]), generator=generator).to(like.device)


def sample(probabilities: Tensor, generator: torch.Generator | None = None) -> Tensor:
    """A class for each distribution on the last axis. Training passes no generator."""
    cumulative = probabilities.cumsum(-1)
    total = cumulative[..., -1:]
    noise = torch.rand_like(total) if generator is None else shared_noise(total, generator)
    return (cumulative[..., :-1] <= noise * total).sum(-1)


def mean_where(values: Tensor, mask: Tensor) -> Tensor:
    mask = mask.expand_as(values)
    return (values * mask).sum() / mask.sum().clamp(min=1)
