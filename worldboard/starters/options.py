"""The command line that the models share."""

import argparse
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from worldboard.starters.world_model import CONTEXT, Config, UsageError

CHOICES = {
    "device": ("cpu", "cuda", "auto"),
    "precision": ("auto", "float32", "bfloat16", "float16"),
}
# Other whole numbers are 1 or more.
LEAST = {"threads": 0, "fresh_episodes": 0, "context_layers": 0, "window": CONTEXT + 1, "bins": 2}


@dataclass(frozen=True)
class Run:
    data: Path
    out: Path
    log: Path
    preset: str
    config: Config
    seed: int = 0
    seconds: float | None = None
    counts_steps: bool = True  # or else it trains for as long as `seconds` allows


def parse(presets: Mapping[str, Config], arguments: Sequence[str] | None = None) -> Run:
    defaults = ", ".join(f"{name}={value}" for name, value in asdict(presets["small"]).items())
    parser = argparse.ArgumentParser(epilog=f"The small preset: {defaults}.")
    add = parser.add_argument
    add("--data", type=Path, required=True, help="a folder with train.parquet and val.parquet")
    add("--out", type=Path, default=Path("model"), help="where the model is saved")
    add("--preset", choices=list(presets), default="small")
    add("--seconds", type=float, help="train for this long, in place of the preset's steps")
    add("--seed", type=int, default=0)
    add("--set", nargs="+", action="extend", default=[], metavar="KEY=VALUE", dest="settings")
    add("--log", type=Path, default=Path("experiments.jsonl"), help="gains a line for each run")
    given = parser.parse_args(arguments)
    if given.seconds is not None and not 0 < given.seconds < math.inf:
        raise UsageError(f"--seconds is {given.seconds}. Give a number above 0.")
    if not 0 <= given.seed < 2**63:
        raise UsageError(f"--seed is {given.seed}. Give a whole number from 0 to 2**63 - 1.")
    if given.out.exists() and not given.out.is_dir():
        raise UsageError(f"--out {given.out} is a file. Name a folder.")
    changes = dict(_setting(text, asdict(presets[given.preset])) for text in given.settings)
    config = replace(presets[given.preset], **changes)
    if config.width % (heads := getattr(config, "heads", 1)):
        raise UsageError(f"width={config.width} must be a multiple of heads={heads}.")
    return Run(
        *(given.data, given.out, given.log, given.preset, config, given.seed, given.seconds),
        counts_steps=given.seconds is None or "steps" in changes,
    )


def _setting(text: str, defaults: Mapping[str, Any]) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals or name not in defaults:
        raise UsageError(f"--set {text}: give KEY=VALUE, with a key of {', '.join(defaults)}.")
    kind = type(defaults[name])
    if kind in (str, bool):
        choices = ("true", "false") if kind is bool else CHOICES.get(name)
        if choices and value.lower() not in choices:
            raise UsageError(f"--set {text}: give one of {', '.join(choices)}.")
        return (
            name,
            value.lower() == "true" if kind is bool else value.lower() if choices else value,
        )
    least = LEAST.get(name, 1 if kind is int else 0)
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not least <= number < math.inf or kind(number) != number:
        what = "a whole number" if kind is int else "a number"
        raise UsageError(f"--set {text}: give {what}, {least} or more.")
    return name, kind(number)
