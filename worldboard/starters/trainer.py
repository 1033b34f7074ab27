"""Trains any of the models, validates it open loop, and keeps the best."""

import json
import math
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch

from worldboard.starters import loader, options
from worldboard.starters.checkpoint import Checkpoint
from worldboard.starters.predict import prepare_device, roll_out
from worldboard.starters.scales import Channel, Scales, Spread
from worldboard.starters.world_model import CONTEXT, HORIZON, Batch, UsageError, WorldModel

HORIZON_WEIGHTS = {1: 0.1, 10: 0.2, 20: 0.7}
MEASURED_STEPS = 300_000  # of single entities, which is plenty to find the scales
EXIT_SECONDS = 1.0


@dataclass(frozen=True)
class Validation:
    composite: float
    by_horizon: dict[int, float]

    @classmethod
    def of(cls, predicted: np.ndarray, windows: Batch) -> "Validation":
        mutable, by_horizon = windows.mutable.numpy(), {}
        for horizon in HORIZON_WEIGHTS:
            guess = predicted[:, horizon - 1][mutable]
            truth = windows.frames[:, CONTEXT - 1 + horizon].numpy()[mutable]
            error = np.abs(guess[:, :2] - truth[:, :2]).sum(dtype=float) / max(len(truth), 1)
            said, alive = guess[:, 2] > 0.5, truth[:, 2] > 0.5
            positives = said.sum() + alive.sum()
            f1 = 2 * (said & alive).sum() / positives if positives else 1.0
            by_horizon[horizon] = float(0.9 * max(0, 1 - error) + 0.1 * f1)
        return cls(sum(HORIZON_WEIGHTS[h] * score for h, score in by_horizon.items()), by_horizon)


class Stepper:
    """AdamW with warm-up and cosine decay, in mixed precision on a GPU."""

    def __init__(self, model: WorldModel, device: torch.device) -> None:
        self.model, self.device, config = model, device, model.config
        precision = config.precision
        if precision == "auto" and device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            precision = "bfloat16" if native else "float16"
        self.half = {"bfloat16": torch.bfloat16, "float16": torch.float16}.get(precision)
        self.scaler = torch.amp.GradScaler(device.type, enabled=precision == "float16")
        self.optimizer = torch.optim.AdamW(
            model.parameters(), betas=(0.9, 0.98), weight_decay=config.weight_decay, fused=True
        )

    def __call__(self, batch: Batch, progress: float) -> float:
        config = self.model.config
        warmth = min(1.0, (progress + 1e-3) / max(config.warmup, 1e-3))
        for group in self.optimizer.param_groups:
            group["lr"] = config.learning_rate * warmth * (1 + math.cos(math.pi * progress)) / 2
        self.model.train()
        with torch.autocast(self.device.type, self.half, enabled=self.half is not None):
            loss = self.model.loss(batch.to(self.device))
        self.optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimizer)
        norm = torch.nn.utils.clip_grad_norm_(
            self.model.parameters(), config.gradient_clip or math.inf, foreach=True
        )
        self.scaler.step(self.optimizer)
        self.scaler.update()
        # The scaler skips a step that overflows. Without it, the weights are lost.
        return float(loss.detach()) if self.scaler.is_enabled() or norm.isfinite() else math.nan


def measure(episodes: Sequence[loader.Episode], bins: int) -> Scales:
    indices = sorted({index for episode in episodes for index in episode.channels})
    steps = sum(len(episode) * int(episode.mutable.sum()) for episode in episodes)
    if not steps:
        raise UsageError("No entity of the training data is mutable. Check its mutable_mask.")
    sampled = episodes[:: math.ceil(steps / MEASURED_STEPS)]
    frames = [each.frames(indices, 0, len(each))[:, each.mutable] for each in sampled]
    before = np.concatenate([each[:-1].reshape(-1, len(indices)) for each in frames])
    after = np.concatenate([each[1:].reshape(-1, len(indices)) for each in frames])
    return Scales(
        entities=max(len(episode.mutable) for episode in episodes),
        channels=[
            Channel.measure(index, before[:, place], after[:, place], bins)
            for place, index in enumerate(indices)
        ],
        registry=Spread.measure([episode.registry for episode in sampled]),
        actions=Spread.measure([episode.actions for episode in sampled]),
        globals=Spread.measure([episode.globals for episode in sampled]),
    )


def validate(model: WorldModel, windows: Batch) -> Validation:
    contexts = replace(
        windows, frames=windows.frames[:, :CONTEXT], terminals=torch.zeros_like(windows.terminals)
    )
    return Validation.of(roll_out(model, contexts)["states"], windows)


def train(kind: type[WorldModel], run: options.Run, started: float) -> dict[str, object]:
    """Returns the run's line for the log. `started` is on the clock of `time.monotonic`."""
    config, device = run.config, prepare_device(run.config)
    if config.device == "cuda" and device.type != "cuda":
        raise UsageError("device=cuda, but PyTorch finds no GPU. Set device=auto.")
    torch.manual_seed(run.seed)
    pool = loader.Pool(
        *(run.data / "train.parquet", config.window, config.pool_episodes, config.pool_mib),
        np.random.default_rng(run.seed),
    )
    scales = measure(list(pool.episodes), config.bins)
    held_out = loader.first_windows(
        run.data / "val.parquet", CONTEXT + HORIZON, config.validation_windows
    )
    windows = loader.stack(held_out, scales.indices)
    model = kind(config, scales)
    model.to(device)
    checkpoint = Checkpoint(model, run.out)
    if not checkpoint.exists:  # An earlier run's model stays until this one has trained a little.
        checkpoint.save()
    stepper = Stepper(model, device)

    deadline = started + (run.seconds or math.inf) - EXIT_SECONDS
    validating = 0.0
    if run.seconds:
        windows, validating = _affordable(model, windows, deadline - time.monotonic())
    began, steps, progress, validations = time.monotonic(), 0, 0.0, 0
    best: Validation | None = None
    losses = []
    while progress < 1:
        stepped = time.monotonic()
        pool.turn_over(config.fresh_episodes)
        losses.append(stepper(loader.stack(pool.draw(config.batch_size), scales.indices), progress))
        steps, now = steps + 1, time.monotonic()
        if not math.isfinite(losses[-1]) and not stepper.scaler.is_enabled():
            if best is None:
                raise UsageError(f"The loss is not finite at step {steps}. Lower learning_rate.")
            print(f"Stopped: the loss is not finite at step {steps}. Lower learning_rate.")
            break
        # Room is left for one more step, and for the last validation.
        end = deadline - 1.5 * validating - (now - stepped)
        by_clock = (now - began) / (end - began) if end > now else 1.0
        # With steps to count, the clock takes over only where it would be first to run out.
        by_steps = steps / config.steps if run.counts_steps else 0.0
        progress = max(progress, by_steps, by_clock)
        if int(progress * config.validations) > validations:
            validations, score = int(progress * config.validations), validate(model, windows)
            if best is None or score.composite > best.composite:
                best = score
                checkpoint.save()
            validating = time.monotonic() - now
            print(
                f"{progress:4.0%}  step {steps}  {time.monotonic() - started:.0f} s  "
                f"loss {np.mean(losses):.4f}  validation composite {score.composite:.4f}",
                flush=True,
            )
            losses.clear()
    assert best is not None
    unchanged = windows.frames[:, [CONTEXT - 1] * HORIZON].numpy()
    return {
        "model": kind.__name__,
        "preset": run.preset,
        "seed": run.seed,
        "config": asdict(config),
        "device": device.type,
        "out": str(run.out),
        "steps": steps,
        "seconds": round(time.monotonic() - started, 1),
        "validation_composite": best.composite,
        "validation_by_horizon": best.by_horizon,
        "validation_windows": len(windows),
        "copy_last_composite": Validation.of(unchanged, windows).composite,
    }


def _affordable(model: WorldModel, windows: Batch, seconds: float) -> tuple[Batch, float]:
    """As many windows as a quarter of the time can validate, and how long they take once."""
    began, tried = time.monotonic(), windows[:8]
    validate(model, tried)
    each = max(time.monotonic() - began, 1e-6) / len(tried)
    windows = windows[: max(len(tried), int(seconds / 4 / model.config.validations / each))]
    return windows, each * len(windows)


def _seconds_since_launch() -> float:
    """Importing PyTorch takes seconds. Linux also tells how long that had to wait for a core."""
    try:
        waiting = int(Path("/proc/self/schedstat").read_text().split()[1]) / 1e9
    except (OSError, IndexError, ValueError):
        waiting = 0.0
    return time.thread_time() + waiting


def main(kind: type[WorldModel]) -> None:
    started = time.monotonic() - _seconds_since_launch()
    try:
        run = options.parse(kind.presets)
        line = train(kind, run, started)
        with run.log.open("a") as log:
            log.write(json.dumps(line) + "\n")
    except (UsageError, OSError) as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The last model that was saved is kept.")
    print(
        f"Saved {run.out}: validation composite {line['validation_composite']:.4f}, "
        f"where copy-last has {line['copy_last_composite']:.4f}."
    )
