"""Dreamer's world model: a recurrent state-space model (RSSM), as in DreamerV3.

Its state is a GRU's memory and 32 categorical variables of 32 classes. The posterior infers them
from a frame, and the prior learns to foresee the posterior. A rollout follows the posterior over
the context, and then the prior alone.

The decoder reconstructs a frame as a change to the one before, so the latent state has to carry
only what is new in it.

    python dreamer.py --data DIR --out model --preset small
"""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor, nn

from worldboard.starters.layers import ChangeHead, EntityEmbedding, FeedForward, TerminalHead
from worldboard.starters.scales import Scales
from worldboard.starters.world_model import CONTEXT, FULL, Batch, Config, WorldModel, sample


@dataclass(frozen=True)
class DreamerConfig(Config):
    steps: int = 1500
    memory: int = 128  # the GRU's size
    hidden: int = 64
    variables: int = 32
    classes: int = 32
    layers: int = 2  # of the decoder
    unimix: float = 0.01
    free_nats: float = 1.0
    dynamics_weight: float = 0.5
    representation_weight: float = 0.1


def mixed(logits: Tensor, unimix: float) -> Tensor:
    """Probabilities with a share of the uniform distribution, which keeps the KL bounded."""
    return (1 - unimix) * logits.float().softmax(-1) + unimix / logits.shape[-1]


def straight_through(probabilities: Tensor, generator: torch.Generator | None = None) -> Tensor:
    """One-hot samples that have the gradient of their probabilities."""
    drawn = sample(probabilities.detach(), generator)
    one_hot = torch.zeros_like(probabilities).scatter_(-1, drawn[..., None], 1.0)
    return one_hot + (probabilities - probabilities.detach())


def balanced_kl(posterior: Tensor, prior: Tensor, config: DreamerConfig) -> Tensor:
    """Pulls the prior to the posterior harder than the reverse. The free nats cost nothing."""

    def divergence(q: Tensor, p: Tensor) -> Tensor:
        nats = (q * ((q + 1e-12).log() - (p + 1e-12).log())).sum((-2, -1))
        return nats.clamp(min=config.free_nats).mean()

    dynamics = divergence(posterior.detach(), prior)
    representation = divergence(posterior, prior.detach())
    return config.dynamics_weight * dynamics + config.representation_weight * representation


def dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.SiLU())


class RSSM(nn.Module):
    def __init__(self, config: DreamerConfig) -> None:
        super().__init__()
        self.unimix, self.shape = config.unimix, (config.variables, config.classes)
        latent, hidden = config.variables * config.classes, config.hidden
        self.read_latent = nn.Linear(latent, hidden)
        self.before_cell = dense(hidden + config.width, hidden)
        self.cell = nn.GRUCell(hidden, config.memory)
        self.to_prior = nn.Sequential(dense(config.memory, hidden), nn.Linear(hidden, latent))
        self.to_posterior = nn.Sequential(
            dense(config.memory + hidden, hidden), nn.Linear(hidden, latent)
        )

    def prior(self, memory: Tensor) -> Tensor:
        return mixed(self.to_prior(memory).unflatten(-1, self.shape), self.unimix)

    def posterior(self, memory: Tensor, seen: Tensor) -> Tensor:
        logits = self.to_posterior(torch.cat([memory, seen], -1))
        return mixed(logits.unflatten(-1, self.shape), self.unimix)

    def draw(self, probabilities: Tensor, generator: torch.Generator | None) -> Tensor:
        """A sample of the latent, projected once for both the GRU and the decoder."""
        return self.read_latent(straight_through(probabilities, generator).flatten(-2))

    def advance(self, memory: Tensor, latent: Tensor, control: Tensor) -> Tensor:
        return self.cell(self.before_cell(torch.cat([latent, control], -1)), memory).float()

    def observe(
        self, seen: Tensor, controls: Tensor, generator: torch.Generator | None = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The memory, the latent and the posterior at each of the frames that were seen."""
        memory = torch.zeros(len(seen), self.cell.hidden_size, device=seen.device)
        memories, latents, posteriors = [], [], []
        for time, frame in enumerate(seen.unbind(1)):
            posteriors.append(self.posterior(memory, frame))
            latents.append(self.draw(posteriors[-1], generator))
            memories.append(memory)
            if time + 1 < seen.shape[1]:
                memory = self.advance(memory, latents[-1], controls[:, time])
        return torch.stack(memories, 1), torch.stack(latents, 1), torch.stack(posteriors, 1)


class Dreamer(WorldModel):
    presets: ClassVar = {
        "small": DreamerConfig(),
        "full": DreamerConfig(**FULL, batch_size=32, window=28, memory=1024, hidden=512, layers=3),
    }

    def __init__(self, config: DreamerConfig, scales: Scales) -> None:
        super().__init__(config, scales)
        self.settings = config
        self.embed = EntityEmbedding(scales, config.width)
        self.encode_entity = FeedForward(config.width)
        self.encode_frame = dense(2 * config.width, config.hidden)
        self.rssm = RSSM(config)
        self.read_state = nn.Linear(config.memory + config.hidden, config.width)
        self.decoder = nn.Sequential(*(FeedForward(config.width) for _ in range(config.layers)))
        self.head = ChangeHead(scales, config.width)
        self.terminal = TerminalHead(config.width)

    def encode(self, entities: Tensor, present: Tensor) -> Tensor:
        """[B, T, hidden], pooled over however many entities there are."""
        x, mask = self.encode_entity(entities), present[:, None, :, None]
        mean = (x * mask).sum(2) / mask.sum(2)
        peak = x.masked_fill(~mask, -1e4).max(2).values
        return self.encode_frame(torch.cat([mean, peak], -1))

    def decode(self, memory: Tensor, latent: Tensor, control: Tensor, earlier: Tensor) -> Tensor:
        state = self.read_state(torch.cat([memory, latent], -1)) + control
        return self.decoder(earlier + state[..., None, :])

    def loss(self, batch: Batch) -> Tensor:
        entities = self.embed(batch.frames) + self.embed.identity(batch)[:, None]
        controls = self.embed.controls(batch)
        observed = self.rssm.observe(self.encode(entities, batch.present), controls)
        memory, latent, posterior = (each[:, 1:] for each in observed)
        x = self.decode(memory, latent, controls, entities[:, :-1])
        return (
            self.head.loss(x, batch)
            + self.terminal.loss(x, batch.present[:, None], batch.terminals)
            + balanced_kl(posterior, self.rssm.prior(memory), self.settings)
        )

    def rollout(self, batch: Batch, generator: torch.Generator) -> tuple[Tensor, Tensor]:
        identity, controls = self.embed.identity(batch), self.embed.controls(batch)
        seen = self.encode(self.embed(batch.frames) + identity[:, None], batch.present)
        memory, latent, _ = (each[:, -1] for each in self.rssm.observe(seen, controls, generator))
        frames, endings = list(batch.frames.unbind(1)), []
        for control in controls[:, CONTEXT - 1 :].unbind(1):
            memory = self.rssm.advance(memory, latent, control)
            latent = self.rssm.draw(self.rssm.prior(memory), generator)
            earlier = self.embed(frames[-1][:, None], before=frames[-2])[:, 0] + identity
            x = self.decode(memory, latent, control, earlier)
            frames.append(self.head.next_frame(x, frames[-2], frames[-1], batch.mutable))
            endings.append(self.terminal(x, batch.present))
        return torch.stack(frames[CONTEXT:], 1), torch.stack(endings, 1)


if __name__ == "__main__":
    from worldboard.starters.trainer import main

    main(Dreamer)
