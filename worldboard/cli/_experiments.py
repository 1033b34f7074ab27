"""Experiments that run on this machine."""

import signal
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from worldboard.cli import _options as options
from worldboard.cli._agents import PANEL

commands = typer.Typer()
_experiment = typer.Typer(help="Play one agent under several conditions.", no_args_is_help=True)
commands.add_typer(_experiment, name="experiment", rich_help_panel=PANEL)


@_experiment.command()
def memory(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="For the report and evidence. A run resumes here.")
    ],
    model: Annotated[str, typer.Option(metavar="NAME", help="As the gateway lists it.")],
    gateway: Annotated[
        Path,
        typer.Option(metavar="FILE", envvar="WORLDBOARD_GATEWAY", help="The models on offer."),
    ],
    settings: options.ModelSettings = None,
    kind: Annotated[
        list[str] | None, typer.Option(show_default="single", help="Kinds of scenario.")
    ] = None,
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, help="Scenarios of a kind in each of 8 orientations.")
    ] = 3,
    calls: Annotated[int, typer.Option(min=6, max=1000, help="Calls in an episode.")] = 60,
    jobs: Annotated[int, typer.Option(min=1, help="Episodes at once.")] = 2,
    as_json: options.AsJson = False,
) -> None:
    """Compare a model with no memory, a transcript, grounded memory, and that across a restart."""
    from worldboard.cli._progress import progress_of
    from worldboard.experiments.memory import Design, as_markdown, run
    from worldboard.gateway import read_config
    from worldboard.language_model import parse_settings

    # So that sandboxes are removed on SIGTERM as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    chosen = parse_settings(settings or ())
    design = Design(model, chosen, read_config(gateway), kind or Design.kinds, seeds, calls)
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as bar:

        def watch(condition: str) -> Callable[[int, int], None]:
            bar.close()
            return bar.enter_context(progress_of(condition))

        report = run(design, folder, jobs, watch)
    written = {"report.json": report.model_dump_json(indent=2), "report.md": as_markdown(report)}
    for name, text in written.items():
        (folder / name).write_text(text, encoding="utf-8")
    print(written["report.json" if as_json else "report.md"])
