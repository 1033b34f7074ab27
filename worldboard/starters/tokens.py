"""What the discrete models share: a frame as tokens, and a network that predicts them.

Each channel of each entity is one token, which says how far it moves or where it jumps to.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from worldboard.starters.layers import (
    JUMP,
    Changes,
    EntityAttention,
    EntityEmbedding,
    FeedForward,
    TerminalHead,
)
from worldboard.starters.scales import Channel, Scales
from worldboard.starters.world_model import CONTEXT, Batch, Config, WorldModel


@dataclass(frozen=True)
class TokenConfig(Config):
    batch_size: int = 64
    window: int = CONTEXT + 1
    width: int = 48
    heads: int = 2
    context_layers: int = 1  # run once for a frame
    layers: int = 1  # run at each iteration


class Codebook(nn.Module):
    """One channel's tokens: its moves, and then its places."""

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self.moves, self.size = len(channel.moves), len(channel.moves) + len(channel.places)
        values = torch.tensor(channel.moves + channel.places)
        self.register_buffer("values", values, persistent=False)

    def encode(self, before: Tensor, after: Tensor, jumps: Tensor) -> Tensor:
        moves, places = self.values[: self.moves], self.values[self.moves :]
        move = torch.bucketize(after - before, (moves[1:] + moves[:-1]) / 2)
        place = torch.bucketize(after.contiguous(), (places[1:] + places[:-1]) / 2)
        return torch.where(jumps, self.moves + place, move)

    def decode(self, before: Tensor, tokens: Tensor) -> Tensor:
        return self.values[tokens] + before * (tokens < self.moves)


class Tokenizer(nn.Module):
    def __init__(self, scales: Scales) -> None:
        super().__init__()
        self.changes = Changes(scales)
        self.books = nn.ModuleList(Codebook(channel) for channel in scales.channels)
        self.sizes: list[int] = [book.size for book in self.books]

    def encode(self, before: Tensor, after: Tensor) -> Tensor:
        jumps = self.changes(before, after)[0] == JUMP
        parts = zip(self.books, before.unbind(-1), after.unbind(-1), jumps.unbind(-1), strict=True)
        return torch.stack([book.encode(*channel) for book, *channel in parts], -1)

    def decode(self, before: Tensor, tokens: Tensor, mutable: Tensor) -> Tensor:
        parts = zip(self.books, before.unbind(-1), tokens.unbind(-1), strict=True)
        after = torch.stack([book.decode(*channel) for book, *channel in parts], -1)
        return self.changes.settled(after, before, mutable)


class Blocks(nn.Module):
    def __init__(self, config: TokenConfig, layers: int) -> None:
        super().__init__()
        self.attend = nn.ModuleList(
            EntityAttention(config.width, config.heads) for _ in range(layers)
        )
        self.feed_forward = nn.ModuleList(FeedForward(config.width) for _ in range(layers))

    def forward(self, x: Tensor, present: Tensor) -> Tensor:
        for attend, feed_forward in zip(self.attend, self.feed_forward, strict=True):
            x = feed_forward(attend(x, present))
        return x


@dataclass(frozen=True)
class Past:
    """What a step's tokens are predicted from."""

    entities: Tensor  # [B, N, width]
    tokens: Tensor  # [B, N, C], of the step before
    present: Tensor  # [B, N]
    mutable: Tensor  # [B, N]


class TokenModel(WorldModel):
    """A subclass says how tokens are corrupted in training, and how they are generated."""

    def __init__(self, config: TokenConfig, scales: Scales) -> None:
        super().__init__(config, scales)
        channels, width = len(scales.channels), config.width
        self.tokenizer = Tokenizer(scales)
        self.embed = EntityEmbedding(scales, width)
        self.read_history = nn.Linear((CONTEXT - 1) * 2 * channels, width)
        self.read_last_control = nn.Linear(width, width, bias=False)
        self.context = Blocks(config, config.context_layers)
        # Each channel has one token more than its codebook, which stands for "unknown".
        sizes = torch.tensor(self.tokenizer.sizes)
        self.register_buffer("unknown", sizes, persistent=False)
        self.register_buffer("offsets", (sizes + 1).cumsum(0) - sizes - 1, persistent=False)
        self.read_tokens = nn.EmbeddingBag(int(sizes.sum()) + channels, width, mode="sum")
        nn.init.normal_(self.read_tokens.weight, std=0.1)
        self.denoiser = Blocks(config, config.layers)
        self.norm = nn.LayerNorm(width)
        self.to_logits = nn.ModuleList(nn.Linear(width, size) for size in self.tokenizer.sizes)
        self.to_repeat = nn.Linear(width, channels)
        nn.init.ones_(self.to_repeat.bias)
        self.terminal = TerminalHead(width)

    def token_loss(self, past: Past, tokens: Tensor) -> Tensor:
        raise NotImplementedError

    def generate(self, past: Past, generator: torch.Generator) -> Tensor:
        raise NotImplementedError

    def past(self, frames: Tensor, controls: Tensor, batch: Batch) -> Past:
        """Reads the last eight frames, and the controls of the last two steps."""
        kind, move = self.tokenizer.changes(frames[:, :-1], frames[:, 1:])
        history = torch.cat([move, kind == JUMP], -1).transpose(1, 2).flatten(2)
        control = controls[:, -1] + self.read_last_control(controls[:, -2])
        x = self.embed(frames[:, -1:], before=frames[:, -2])[:, 0] + self.embed.identity(batch)
        x = self.context(x + self.read_history(history) + control[:, None], batch.present)
        tokens = self.tokenizer.encode(frames[:, -2], frames[:, -1])
        return Past(x, tokens, batch.present, batch.mutable)

    def logits(self, past: Past, tokens: Tensor, level: Tensor | float = 0.0) -> list[Tensor]:
        """For each channel, [B, N, its tokens]: the clean step, given a corrupted one."""
        tokens = torch.where(past.mutable[..., None], tokens, self.unknown) + self.offsets
        read = self.read_tokens(tokens.flatten(0, 1)).unflatten(0, tokens.shape[:2])
        x = self.norm(self.denoiser(past.entities + read + level, past.present))
        # Most things do again what they just did. One gate learns that for every token at once.
        repeat = 4 * self.to_repeat(x).float()
        return [
            head(x).float().scatter_add(-1, past.tokens[..., index, None], repeat[..., index, None])
            for index, head in enumerate(self.to_logits)
        ]

    def loss(self, batch: Batch) -> Tensor:
        frames = batch.frames[:, -CONTEXT - 1 :]
        past = self.past(frames[:, :-1], self.embed.controls(batch), batch)
        tokens = self.tokenizer.encode(frames[:, -2], frames[:, -1])
        ending = self.terminal.loss(past.entities, batch.present, batch.terminals[:, -1])
        return self.token_loss(past, tokens) + ending

    def rollout(self, batch: Batch, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        controls = self.embed.controls(batch)
        frames, endings = list(batch.frames.unbind(1)), []
        while len(frames) <= controls.shape[1]:
            past = self.past(torch.stack(frames[-CONTEXT:], 1), controls[:, : len(frames)], batch)
            tokens = self.generate(past, generator)
            frames.append(self.tokenizer.decode(frames[-1], tokens, batch.mutable))
            endings.append(self.terminal(past.entities, batch.present))
        return torch.stack(frames[CONTEXT:], 1), torch.stack(endings, 1)
