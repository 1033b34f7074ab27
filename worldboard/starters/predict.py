"""Runs the saved model in this folder.

    python model/predict.py < inputs.npz > predictions.npz
    python model/predict.py INPUTS/windows/pong --out OUTPUTS/pong

In: registry [B, N, 34], states [B, 8, N, 23], globals [B, 8, 17], past_actions [B, 7, 7],
actions [B, H, 7] and mutable_mask [B, N].
Out: states [B, H, N, C] (x, y, alive, then the gameplay fields) and terminals [B, H].
Any `ids` are passed on, so that the predictions for a handout's file can be submitted as they are.
"""

import argparse
import importlib
import io
import json
import sys
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file

from worldboard.starters.scales import Scales
from worldboard.starters.world_model import (
    ACTIONS,
    CHANNELS,
    CONTEXT,
    GLOBALS,
    REGISTRY,
    Batch,
    Config,
    UsageError,
    WorldModel,
)

WEIGHTS, DESCRIPTION = "weights.safetensors", "model.json"
# Entities times width, in one pass. It bounds memory, and on a CPU it keeps the work in cache.
PASS_SIZE = {"cpu": 1 << 17, "cuda": 1 << 22}
SHAPES: dict[str, tuple[str | int, ...]] = {
    "states": ("B", CONTEXT, "N", CHANNELS),
    "registry": ("B", "N", REGISTRY),
    "globals": ("B", CONTEXT, GLOBALS),
    "past_actions": ("B", CONTEXT - 1, ACTIONS),
    "actions": ("B", "H", ACTIONS),
    "mutable_mask": ("B", "N"),
}


def prepare_device(config: Config) -> torch.device:
    if config.threads:
        torch.set_num_threads(config.threads)
    # Tiny probabilities are many times slower to multiply.
    torch.set_flush_denormal(True)
    return torch.device("cuda" if config.device != "cpu" and torch.cuda.is_available() else "cpu")


def load(folder: Path) -> WorldModel:
    saved = json.loads((folder / DESCRIPTION).read_text())
    kind = getattr(importlib.import_module(saved["module"]), saved["class"])
    config = type(kind.presets["small"])(**saved["config"])
    model: WorldModel = kind(config, Scales.parse(saved["scales"]))
    model.load_state_dict(load_file(folder / WEIGHTS))
    model.to(prepare_device(config))
    return model


def roll_out(model: WorldModel, batch: Batch) -> dict[str, NDArray[np.float32]]:
    """Open-loop predictions from a batch of contexts. The same each time."""
    device = next(model.parameters()).device
    _, _, entities, channels = batch.frames.shape
    horizon = batch.actions.shape[1] - CONTEXT + 1
    states = np.empty((len(batch), horizon, entities, channels), np.float32)
    terminals = np.empty((len(batch), horizon), np.float32)
    size = max(1, PASS_SIZE[device.type] // (entities * model.config.width))
    model.eval()
    with torch.inference_mode():
        for start in range(0, len(batch), size):
            part = slice(start, start + size)
            frames, logits = model.rollout(batch[part].to(device), torch.Generator().manual_seed(0))
            states[part], terminals[part] = frames.cpu().numpy(), logits.sigmoid().cpu().numpy()
    return {"states": states, "terminals": terminals}


def predict(
    model: WorldModel, inputs: Mapping[str, NDArray[Any]]
) -> dict[str, NDArray[np.float32]]:
    _check(inputs)
    batch = Batch.of(
        frames=inputs["states"][..., model.scales.indices],
        actions=np.concatenate([inputs["past_actions"], inputs["actions"]], 1),
        context_globals=inputs["globals"],
        registry=inputs["registry"],
        mutable=inputs["mutable_mask"],
    )
    return roll_out(model, batch)


def _check(inputs: Mapping[str, NDArray[Any]]) -> None:
    sizes: dict[str | int, int] = {}
    for name, shape in SHAPES.items():
        if name not in inputs:
            raise UsageError(f"The inputs have no `{name}`. They need {', '.join(SHAPES)}.")
        array = inputs[name]
        for size, actual in zip(shape, array.shape, strict=False):
            if isinstance(size, str) and (actual or size == "B"):
                sizes.setdefault(size, actual)
        if list(array.shape) != (expected := [sizes.get(size, size) for size in shape]):
            raise UsageError(f"`{name}` has the shape {list(array.shape)}, but must be {expected}.")
        if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
            raise UsageError(f"`{name}` must hold finite numbers only.")


def _answer(model: WorldModel, data: bytes, origin: str) -> dict[str, Any]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data)) as archive:
            inputs = {name: archive[name] for name in (*SHAPES, "ids") if name in archive}
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise UsageError(f"{origin} is not an .npz of windows, such as a handout holds.") from None
    try:
        return predict(model, inputs) | ({"ids": inputs["ids"]} if "ids" in inputs else {})
    except UsageError as error:
        raise UsageError(f"{origin}: {error}") from None


def answer_files(model: WorldModel, source: Path, out: Path) -> None:
    paths = sorted(source.glob("[!.]*.npz")) if source.is_dir() else [source]
    if not paths:
        raise UsageError(f"{source} holds no .npz. Name one game's folder, as in windows/pong.")
    if out.resolve() == paths[0].parent.resolve():
        raise UsageError("The predictions would replace the inputs. Give --out another folder.")
    for path in paths:
        predictions = _answer(model, path.read_bytes(), str(path))
        out.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(out / path.name, **predictions)
    print(f"Wrote the predictions for {source} to {out}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("inputs", nargs="?", type=Path, help="an .npz, or a folder of them")
    parser.add_argument("--out", type=Path, help="a folder, which gets a file for each")
    given, folder = parser.parse_args(), Path(__file__).resolve().parent
    if bool(given.inputs) != bool(given.out) or (not given.inputs and sys.stdin.isatty()):
        parser.error("give both inputs and --out, or else an .npz on standard input")
    try:
        if not (folder / WEIGHTS).is_file():
            raise UsageError(f"{folder} has no {WEIGHTS}. Run the predict.py that training saves.")
        if given.inputs:
            answer_files(load(folder), given.inputs, given.out)
        else:
            data = sys.stdin.buffer.read()
            np.savez(sys.stdout.buffer, **_answer(load(folder), data, "Standard input"))
    except (UsageError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
