"""An autoregressive Transformer over entities and time.

Each entity of each frame is a token. A block lets it attend to its own past, causally, and then to
the other entities of its frame. Training is teacher-forced. A rollout feeds each predicted frame
back in, and keeps the keys and values of earlier ones.

    python ar_transformer.py --data DIR --out model --preset small
"""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from worldboard.starters.layers import (
    ChangeHead,
    EntityAttention,
    EntityEmbedding,
    FeedForward,
    TerminalHead,
)
from worldboard.starters.scales import Scales
from worldboard.starters.world_model import CONTEXT, FULL, Batch, Config, WorldModel


@dataclass(frozen=True)
class TransformerConfig(Config):
    steps: int = 2000
    batch_size: int = 12
    width: int = 48
    layers: int = 2
    heads: int = 2
    span: int = CONTEXT  # the frames that a token sees in each block, its own among them


class TemporalAttention(nn.Module):
    """Each entity attends to its own last frames, with a learned bias for how long ago each was."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.heads, self.span = config.heads, config.span
        self.norm = nn.LayerNorm(config.width)
        self.project = nn.Linear(config.width, 3 * config.width)
        self.out = nn.Linear(config.width, config.width)
        self.age_bias = nn.Parameter(-0.5 * torch.arange(config.span).repeat(config.heads, 1))

    def forward(self, x: Tensor, cache: Tensor | None) -> tuple[Tensor, Tensor]:
        """`x` is [B, T, N, width]. The cache holds the keys and values of the frames before."""
        parts = self.project(self.norm(x)).unflatten(-1, (3, self.heads, -1))
        parts = parts.permute(3, 0, 2, 4, 1, 5)  # [3, B, N, heads, T, width / heads]
        queries, memory = parts[0], parts[1:]
        if cache is not None:
            memory = torch.cat([cache, memory], -2)
        keys, values = memory
        times = torch.arange(keys.shape[-2], device=x.device)
        age = times[-x.shape[1] :, None] - times
        bias = self.age_bias[:, age.clamp(0, self.span - 1)]
        bias = bias.masked_fill((age < 0) | (age >= self.span), -torch.inf)
        weights = (queries @ keys.mT * queries.shape[-1] ** -0.5 + bias).softmax(-1)
        mixed = (weights @ values).permute(0, 3, 1, 2, 4).flatten(-2)
        return x + self.out(mixed), memory[..., -self.span :, :]


class Block(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.time = TemporalAttention(config)
        self.entities = EntityAttention(config.width, config.heads)
        self.feed_forward = FeedForward(config.width)

    def forward(self, x: Tensor, present: Tensor, cache: Tensor | None) -> tuple[Tensor, Tensor]:
        x, cache = self.time(x, cache)
        return self.feed_forward(self.entities(x, present)), cache


class ARTransformer(WorldModel):
    presets: ClassVar = {
        "small": TransformerConfig(),
        "full": TransformerConfig(**FULL, batch_size=32, window=28, layers=4, heads=8),
    }

    def __init__(self, config: TransformerConfig, scales: Scales) -> None:
        super().__init__(config, scales)
        self.embed = EntityEmbedding(scales, config.width)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.head = ChangeHead(scales, config.width)
        self.terminal = TerminalHead(config.width)

    def forward(
        self, x: Tensor, present: Tensor, caches: list[Tensor] | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        kept = []
        for index, block in enumerate(self.blocks):
            x, cache = block(x, present, caches[index] if caches else None)
            kept.append(cache)
        return x, kept

    def loss(self, batch: Batch) -> Tensor:
        given = self.embed.identity(batch)[:, None] + self.embed.controls(batch)[:, :, None]
        x, _ = self(self.embed(batch.frames[:, :-1]) + given, batch.present)
        ending = self.terminal.loss(x, batch.present[:, None], batch.terminals)
        return self.head.loss(x, batch) + ending

    def rollout(self, batch: Batch, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        identity = self.embed.identity(batch)[:, None]
        controls = self.embed.controls(batch)[:, :, None]
        frames, endings = list(batch.frames.unbind(1)), []
        new, caches = self.embed(batch.frames), None
        while len(frames) <= controls.shape[1]:
            steps = slice(len(frames) - new.shape[1], len(frames))
            x, caches = self(new + identity + controls[:, steps], batch.present, caches)
            frames.append(self.head.next_frame(x[:, -1], frames[-2], frames[-1], batch.mutable))
            endings.append(self.terminal(x[:, -1], batch.present))
            new = self.embed(frames[-1][:, None], before=frames[-2])
        return torch.stack(frames[CONTEXT:], 1), torch.stack(endings, 1)


if __name__ == "__main__":
    from worldboard.starters.trainer import main

    main(ARTransformer)
