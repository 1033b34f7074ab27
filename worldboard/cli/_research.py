"""The command that exports the research tasks for Harbor."""

import secrets
import shlex
import signal
from pathlib import Path
from typing import Annotated

import typer

from worldboard.cli import _agents
from worldboard.cli import _options as options
from worldboard.errors import InputError

commands = typer.Typer()


@commands.command(rich_help_panel=_agents.PANEL)
def harbor(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or an empty folder.")],
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file with a research table.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A setting, as in tasks=pong."),
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Score on the `dev` contexts, and not on fresh ones.")
    ] = False,
    image: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A base image that has Python and the packages."),
    ] = None,
) -> None:
    """Export the research tasks in Harbor's layout."""
    from worldboard.cli._progress import progress_of
    from worldboard.tracks import PUBLIC_SECRET
    from worldboard.tracks.research import _harbor, _plan

    # So that half an export is removed on SIGTERM as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if image is not None and image.split() != [image]:
        raise InputError(f"--image {image[:80]!r} is no image's name. Give one such as torch:2.")
    chosen = _plan.read(plan, options.recipe(settings).track_settings())
    secret = PUBLIC_SECRET if public else secrets.token_bytes(32)
    with progress_of("Writing tasks") as progress:
        _harbor.export(chosen, folder, secret, image, progress)
    print(f"Tasks written to {folder}: {len(chosen.tasks)}. Run their unchanged starters with:")
    print(f"    harbor run --path {shlex.quote(str(folder))} --agent oracle")
