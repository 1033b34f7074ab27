"""MaskGIT (Chang et al., 2022): masked modelling of the next frame's tokens.

Training hides a share of the tokens, drawn from a cosine schedule, and predicts them from the rest.
Generation starts with all hidden. Each iteration predicts them all in parallel, keeps the most
confident, and hides the others again, fewer each time.

    python maskgit.py --data DIR --out model --preset small
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from worldboard.starters.scales import Scales
from worldboard.starters.tokens import Past, TokenConfig, TokenModel
from worldboard.starters.world_model import FULL, mean_where, sample, shared_noise


@dataclass(frozen=True)
class MaskGITConfig(TokenConfig):
    steps: int = 3000
    iterations: int = 4
    temperature: float = 0.3  # of the tokens. Below 1, likely futures are favoured
    choice_noise: float = 0.0  # Gumbel noise on the confidences, which fades over the iterations


def hidden_share(progress: Tensor) -> Tensor:
    """The cosine schedule: all at 0, and none at 1."""
    return (progress * math.pi / 2).cos().clamp(min=0)


def lowest(scores: Tensor, among: Tensor, count: Tensor) -> Tensor:
    """Marks the `count` [B] lowest of each window's scores [B, N, C], out of those in `among`."""
    order = scores.masked_fill(~among, torch.inf).flatten(1).argsort(dim=1, stable=True)
    places = torch.arange(order.shape[1], device=order.device)
    chosen = torch.zeros_like(order, dtype=torch.bool).scatter_(1, order, places < count[:, None])
    return chosen.view(scores.shape) & among


class MaskGIT(TokenModel):
    presets: ClassVar = {
        "small": MaskGITConfig(),
        "full": MaskGITConfig(
            **FULL, batch_size=256, heads=8, context_layers=3, layers=3, iterations=8
        ),
    }

    def __init__(self, config: MaskGITConfig, scales: Scales) -> None:
        super().__init__(config, scales)
        self.settings = config

    def token_loss(self, past: Past, tokens: Tensor) -> Tensor:
        free = past.mutable[..., None].expand_as(tokens)
        share = hidden_share(torch.rand(len(tokens), device=tokens.device))
        order = torch.rand(tokens.shape, device=tokens.device)
        hidden = lowest(order, free, (share * free.sum((1, 2))).ceil())
        channels = self.logits(past, torch.where(hidden, self.unknown, tokens))
        losses = [
            -logits.log_softmax(-1).gather(-1, tokens[..., index, None])
            for index, logits in enumerate(channels)
        ]
        return len(channels) * mean_where(
            torch.cat(losses, -1) * self.embed.changes.weights, hidden
        )

    def generate(self, past: Past, generator: torch.Generator) -> Tensor:
        tokens = past.tokens
        hidden = past.mutable[..., None].expand_as(tokens)
        total = hidden.sum((1, 2))
        for iteration in range(1, self.settings.iterations + 1):
            drawn, confidence = self.propose(past, tokens, hidden, generator)
            tokens = torch.where(hidden, drawn, tokens)
            progress = iteration / self.settings.iterations
            gumbel = -(-shared_noise(confidence, generator).clamp(min=1e-9).log()).log()
            confidence = confidence + self.settings.choice_noise * (1 - progress) * gumbel
            count = (hidden_share(torch.tensor(progress)) * total).floor()
            # Each iteration settles one token at least.
            hidden = lowest(confidence, hidden, count.minimum(hidden.sum((1, 2)) - 1))
        return tokens

    def propose(
        self, past: Past, tokens: Tensor, hidden: Tensor, generator: torch.Generator
    ) -> tuple[Tensor, Tensor]:
        """A token for every place, and the logarithm of its probability."""
        drawn, confidence = [], []
        for logits in self.logits(past, torch.where(hidden, self.unknown, tokens)):
            tempered = (logits / max(self.settings.temperature, 1e-3)).softmax(-1)
            drawn.append(sample(tempered, generator)[..., None])
            confidence.append(logits.log_softmax(-1).gather(-1, drawn[-1]))
        return torch.cat(drawn, -1), torch.cat(confidence, -1)


if __name__ == "__main__":
    from worldboard.starters.trainer import main

    main(MaskGIT)
