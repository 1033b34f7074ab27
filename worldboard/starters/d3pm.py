"""D3PM: discrete denoising diffusion (Austin et al., 2021), over the tokens of the next frame.

The forward process is a Markov chain whose matrices turn tokens into uniform noise. The network
predicts the clean tokens x0, which gives the reverse step through the chain's posterior. The loss
is the variational bound plus a cross-entropy on x0. A frame is generated from noise, step by step.

    python d3pm.py --data DIR --out model --preset small
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from worldboard.starters.scales import Scales
from worldboard.starters.tokens import Past, TokenConfig, TokenModel
from worldboard.starters.world_model import FULL, mean_where, sample

TINY = 1e-12


@dataclass(frozen=True)
class D3PMConfig(TokenConfig):
    steps: int = 3000
    diffusion_steps: int = 4
    auxiliary_weight: float = 1.0
    temperature: float = 0.3  # of x0 when generating. Below 1, likely futures are favoured


def signal_left(steps: int) -> Tensor:
    """The cosine schedule: the chance that a token is untouched after 0, 1, ... `steps` steps."""
    angles = (torch.arange(steps + 1, dtype=torch.float64) / steps + 0.008) / 1.008 * math.pi / 2
    return angles.cos() ** 2 / angles[0].cos() ** 2


class Chain(nn.Module):
    """The forward process for one vocabulary. Times `t` are [B], and tokens are [B, N]."""

    def __init__(self, size: int, steps: int) -> None:
        super().__init__()
        left, identity = signal_left(steps), torch.eye(size, dtype=torch.float64)
        single, cumulative = [identity], [identity]
        for keep in left[1:] / left[:-1]:
            single.append(keep * identity + (1 - keep) / size)
            cumulative.append(cumulative[-1] @ single[-1])
        # single[t, i, j] = q(x_t = j | x_t-1 = i), and cumulative[t, i, j] = q(x_t = j | x_0 = i).
        self.register_buffer("single", torch.stack(single).float(), persistent=False)
        self.register_buffer("cumulative", torch.stack(cumulative).float(), persistent=False)

    def corrupt(self, clean: Tensor, t: Tensor) -> Tensor:
        return sample(self.cumulative[t[:, None], clean])

    def posterior(self, clean: Tensor, noisy: Tensor, t: Tensor) -> Tensor:
        """The sum over x0 of q(x_t-1 | x_t, x0) p(x0), where `clean` is p(x0): [B, N, size]."""
        weighted = clean / self.cumulative[t[:, None], :, noisy]
        # Half precision would lose the small probabilities, whose logarithms the loss takes.
        with torch.autocast("cuda" if clean.is_cuda else "cpu", enabled=False):
            return self.single[t[:, None], :, noisy] * (weighted @ self.cumulative[t - 1])

    def bound(self, logits: Tensor, clean: Tensor, noisy: Tensor, t: Tensor) -> Tensor:
        """KL(q(x_t-1 | x_t, x0) || p(x_t-1 | x_t)). At t = 1, that is -log p(x0 | x_1)."""
        one_hot = torch.zeros_like(logits).scatter_(-1, clean[..., None], 1.0)
        true = self.posterior(one_hot, noisy, t)
        learned = self.posterior(logits.softmax(-1), noisy, t)
        return (true * ((true + TINY).log() - (learned + TINY).log())).sum(-1)


class D3PM(TokenModel):
    presets: ClassVar = {
        "small": D3PMConfig(),
        "full": D3PMConfig(
            **FULL, batch_size=256, heads=8, context_layers=3, layers=3, diffusion_steps=32
        ),
    }

    def __init__(self, config: D3PMConfig, scales: Scales) -> None:
        super().__init__(config, scales)
        self.settings = config
        self.chains = nn.ModuleList(
            Chain(size, config.diffusion_steps) for size in self.tokenizer.sizes
        )
        self.levels = nn.Parameter(0.1 * torch.randn(config.diffusion_steps + 1, 1, config.width))

    def token_loss(self, past: Past, tokens: Tensor) -> Tensor:
        steps = self.settings.diffusion_steps
        t = torch.randint(1, steps + 1, (len(tokens),), device=tokens.device)
        noisy = torch.stack(
            [chain.corrupt(tokens[..., index], t) for index, chain in enumerate(self.chains)], -1
        )
        losses = []
        for index, logits in enumerate(self.logits(past, noisy, self.levels[t])):
            clean = tokens[..., index]
            # One of the bound's terms stands for all. Its last is 0, as the chain ends uniform.
            bound = steps * self.chains[index].bound(logits, clean, noisy[..., index], t)
            auxiliary = functional.cross_entropy(
                logits.flatten(0, 1), clean.flatten(), reduction="none"
            )
            losses.append(bound + self.settings.auxiliary_weight * auxiliary.view_as(bound))
        return mean_where(
            (torch.stack(losses, -1) * self.embed.changes.weights).sum(-1), past.mutable
        )

    def generate(self, past: Past, generator: torch.Generator) -> Tensor:
        flat = torch.ones_like(past.entities[:1, :, :1])
        noise = [sample(flat.expand(-1, -1, size), generator) for size in self.tokenizer.sizes]
        tokens = torch.stack(noise, -1).expand_as(past.tokens)
        for step in range(self.settings.diffusion_steps, 1, -1):
            t = torch.full((len(tokens),), step, device=tokens.device)
            earlier = []
            for index, logits in enumerate(self.logits(past, tokens, self.levels[step])):
                clean = (logits / max(self.settings.temperature, 1e-3)).softmax(-1)
                posterior = self.chains[index].posterior(clean, tokens[..., index], t)
                earlier.append(sample(posterior, generator))
            tokens = torch.stack(earlier, -1)
        last = self.logits(past, tokens, self.levels[1])
        return torch.stack([logits.max(-1).indices for logits in last], -1)


if __name__ == "__main__":
    from worldboard.starters.trainer import main

    main(D3PM)
