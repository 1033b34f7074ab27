"""The command that trains a starter model."""

import importlib.util
import runpy
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from worldboard.cli._queries import PANEL
from worldboard.errors import ConflictError, InputError

commands = typer.Typer()

_LOG = "experiments.jsonl"


@commands.command(rich_help_panel=PANEL)
def train(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="dreamer, ar_transformer, d3pm or maskgit.")
    ],
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="A game's folder, as `generate` writes it.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Gets the weights, and the code that runs them.")
    ] = Path("model"),
    preset: Annotated[
        str, typer.Option(metavar="small|full", help="full uses a GPU, if there is one.")
    ] = "small",
    seconds: Annotated[
        float | None, typer.Option(help="Train for this long, in place of the preset's steps.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Of the weights and the batches.")] = 0,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Changes the preset, as in steps=500."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the model that DIR holds.")
    ] = False,
) -> None:
    """Train a starter world model on a game's states."""
    from worldboard import starters

    name = model.lower().replace("-", "_")
    sources = starters.files(name)
    if preset not in starters.PRESETS:
        raise InputError(f"There is no preset {preset!r}. Choose {' or '.join(starters.PRESETS)}.")
    if not all(map(importlib.util.find_spec, ("torch", "safetensors"))):
        raise InputError(
            "Training needs PyTorch and safetensors. "
            "Install them with: pip install 'worldboard[learned]'"
        )
    if not overwrite and out.is_dir() and any(out.iterdir()):
        raise ConflictError(f"{out} is not empty. Name a new folder, or add --overwrite.")
    given = {"data": data, "out": out, "log": out / _LOG, "preset": preset, "seed": seed}
    arguments = [f"--{option}={value}" for option, value in given.items()]
    arguments += [] if seconds is None else [f"--seconds={seconds}"]
    _run_flat(sources, f"{name}.py", arguments + [f"--set={each}" for each in settings or ()])
    print("Predict a handout's windows of this game with:")
    print(
        f"    python {shlex.quote(str(out / 'predict.py'))} INPUTS/windows/GAME --out OUTPUTS/GAME"
    )


def _run_flat(sources: dict[str, bytes], script: str, arguments: list[str]) -> None:
    """A model saves the code that trained it, which then must not import `worldboard`."""
    with tempfile.TemporaryDirectory(prefix="worldboard-") as temporary:
        folder = Path(temporary).resolve()
        for name, source in sources.items():
            (folder / name).write_bytes(source)
        sys.path.insert(0, str(folder))
        sys.argv[1:] = arguments
        runpy.run_path(str(folder / script), run_name="__main__")
