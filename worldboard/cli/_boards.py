"""The command that reads a server's leaderboard."""

from typing import Annotated

import typer

from worldboard.cli import _options as options
from worldboard.cli._remote import PANEL, Slug

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def leaderboard(
    benchmark: Slug,
    version: Annotated[int | None, typer.Option(min=1, help="An earlier version.")] = None,
    family: Annotated[str | None, typer.Option(help="Only this family's tasks.")] = None,
    world: Annotated[str | None, typer.Option(help="Only this world's tasks.")] = None,
    group: Annotated[
        str | None, typer.Option(help="Only these tasks, as in chance:stochastic.")
    ] = None,
    aggregate: Annotated[
        str | None,
        typer.Option(help="Rank by mean, iqm, median, optimality_gap or the board's own."),
    ] = None,
    sealed: Annotated[
        bool, typer.Option("--sealed", help="The final standings of a closed version.")
    ] = False,
    as_json: options.AsJson = False,
) -> None:
    """Print a benchmark's leaderboard."""
    from worldboard.cli._output import show_board, show_cautions
    from worldboard.client import Client
    from worldboard.schemas import View

    view = View.of(family=family, world=world, group=group, aggregate=aggregate, sealed=sealed)
    with Client(token="") as client:
        board = client.leaderboard(benchmark, version, view)
        cautions = client.benchmark(benchmark, board.version).cautions
    if as_json:
        print(board.model_dump_json(indent=2))
    else:
        show_board(board)
    show_cautions(cautions)
