"""The layers that the models share: frames in, attention, and changes out."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from worldboard.starters.scales import STILL, Scales, Spread
from worldboard.starters.world_model import ACTIONS, GLOBALS, REGISTRY, Batch, mean_where

STAY, MOVE, JUMP = range(3)
OCTAVES = 4
# Gameplay fields are predicted but not scored, so they count for less.
FIELD_WEIGHT = 0.25
# A jump's error is in units of the whole range, where a move's is in steps.
PLACE_WEIGHT = 10.0


class Changes(nn.Module):
    """The measured scales as tensors, and the arithmetic of changes between frames."""

    def __init__(self, scales: Scales) -> None:
        super().__init__()
        for name in ("low", "high", "whole", "step", "reach"):
            values = [getattr(channel, name) for channel in scales.channels]
            self.register_buffer(name, torch.tensor(values), persistent=False)
        weights = [1.0] * 3 + [FIELD_WEIGHT] * (len(scales.channels) - 3)
        self.register_buffer("weights", torch.tensor(weights), persistent=False)

    def forward(self, before: Tensor, after: Tensor) -> tuple[Tensor, Tensor]:
        """Each change's kind, and its size in steps, which is 0 for a jump."""
        change = after - before
        kind = (change.abs() > STILL).long() + (change.abs() > self.reach).long()
        return kind, change / self.step * (kind == MOVE)

    def centred(self, frames: Tensor) -> Tensor:
        return 2 * (frames - self.low) / (self.high - self.low) - 1

    def settled(self, frames: Tensor, before: Tensor, mutable: Tensor) -> Tensor:
        """Holds a prediction to the values that a channel takes, and leaves scenery in place."""
        frames = frames.clamp(before.minimum(self.low), before.maximum(self.high))
        frames = torch.where(self.whole, frames.round(), frames)
        return torch.where(mutable[..., None], frames, before)


class Standardised(nn.Linear):
    def __init__(self, spread: Spread, inputs: int, width: int) -> None:
        super().__init__(inputs, width, bias=False)
        self.register_buffer("mean", torch.tensor(spread.mean), persistent=False)
        self.register_buffer("gain", torch.tensor(spread.gain), persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        return super().forward(((values - self.mean) * self.gain).clamp(-4, 4))


class EntityEmbedding(nn.Module):
    """A vector for each entity in each frame: what it is, where it is, and how it came there."""

    def __init__(self, scales: Scales, width: int) -> None:
        super().__init__()
        self.changes = Changes(scales)
        self.state = nn.Linear(4 * len(scales.channels) + 4 * OCTAVES + 1, width)
        self.registry = Standardised(scales.registry, REGISTRY, width)
        self.actions = Standardised(scales.actions, ACTIONS, width)
        self.globals = Standardised(scales.globals, GLOBALS, width)
        self.slots = nn.Parameter(0.3 * torch.randn(scales.entities, width))
        nn.init.zeros_(self.globals.weight)
        self.register_buffer("waves", math.pi * 2.0 ** torch.arange(OCTAVES), persistent=False)

    def identity(self, batch: Batch) -> Tensor:
        """[B, N, width]. Slots past those seen in training share the last one's vector."""
        slots = torch.arange(batch.registry.shape[1], device=self.slots.device)
        return self.registry(batch.registry) + self.slots[slots.clamp(max=len(self.slots) - 1)]

    def controls(self, batch: Batch) -> Tensor:
        """[B, S, width], for the action and the globals of each step."""
        return self.actions(batch.actions) + self.globals(batch.globals)

    def forward(self, frames: Tensor, before: Tensor | None = None) -> Tensor:
        """[B, T, N, width]. `before` is the frame ahead of the first, where there is one."""
        first = frames[:, :1] if before is None else before[:, None]
        kind, move = self.changes(torch.cat([first, frames[:, :-1]], 1), frames)
        opens = torch.zeros_like(frames[..., :1])
        opens[:, 0] = float(before is None)
        centred = self.changes.centred(frames)
        angles = (centred[..., :2, None] * self.waves).flatten(-2)
        features = [2 * centred, 2 * move, kind == MOVE, kind == JUMP, opens]
        return self.state(torch.cat([*features, angles.sin() / 2, angles.cos() / 2], -1))


class FeedForward(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.down(functional.relu(self.up(self.norm(x))))


class EntityAttention(nn.Module):
    """The entities of one frame attend to each other."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.project, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        """`x` is [B, N, width] or [B, T, N, width], and `present` is [B, N]."""
        frames = x.flatten(0, -3)
        mask = present.repeat_interleave(len(frames) // len(x), 0)[:, None, None]
        parts = self.project(self.norm(frames)).unflatten(-1, (3, self.heads, -1))
        mixed = functional.scaled_dot_product_attention(*parts.permute(2, 0, 3, 1, 4), mask)
        return x + self.out(mixed.transpose(1, 2).reshape(x.shape))


class ChangeHead(nn.Module):
    """For each channel: the kind of its change, how far it moves, and where a jump lands."""

    def __init__(self, scales: Scales, width: int) -> None:
        super().__init__()
        self.changes = Changes(scales)
        self.norm = nn.LayerNorm(width)
        self.out = nn.Linear(width, 6 * len(scales.channels))
        # An untrained model then predicts no change.
        nn.init.zeros_(self.out.weight)
        nn.init.zeros_(self.out.bias)

    def forward(self, x: Tensor, earlier: Tensor, frames: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        out = self.out(self.norm(x)).float().unflatten(-1, (6, -1))
        push, inertia, place = out[..., 3:, :].unbind(-2)
        # To keep going, or to bounce, is then one number to learn, whatever the speed.
        return out[..., :3, :], push + inertia * self.changes(earlier, frames)[1], place

    def loss(self, x: Tensor, batch: Batch) -> Tensor:
        """The mean over mutable entities. `x` is [B, T - 1, N, width], for each step."""
        frames, targets = batch.frames[:, :-1], batch.frames[:, 1:]
        logits, move, place = self(x, torch.cat([frames[:, :1], frames[:, :-1]], 1), frames)
        kind, true_move = self.changes(frames, targets)
        loss = (
            -logits.log_softmax(-2).gather(-2, kind[..., None, :]).squeeze(-2)
            + (kind == MOVE) * (move - true_move).abs()
            + (kind == JUMP) * (place - self.changes.centred(targets)).abs() * PLACE_WEIGHT / 2
        )
        return mean_where((loss * self.changes.weights).sum(-1), batch.mutable[:, None])

    def next_frame(self, x: Tensor, earlier: Tensor, frame: Tensor, mutable: Tensor) -> Tensor:
        logits, move, place = self(x, earlier, frame)
        kind, changes = logits.max(-2).indices, self.changes
        move = (move * changes.step).clamp(-changes.reach, changes.reach)
        landing = changes.low + (place + 1) / 2 * (changes.high - changes.low)
        after = torch.where(kind == JUMP, landing, frame + move * (kind == MOVE))
        return changes.settled(after, frame, mutable)


class TerminalHead(nn.Module):
    """The logit that a step ends the episode. Any one entity may be the cause."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.out = nn.LayerNorm(width), nn.Linear(width, 1)
        nn.init.zeros_(self.out.weight)
        nn.init.constant_(self.out.bias, -6.0)

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        logits = self.out(self.norm(x)).float().squeeze(-1)
        return logits.masked_fill(~present, -1e4).logsumexp(-1)

    def loss(self, x: Tensor, present: Tensor, terminals: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(self(x, present), terminals)
