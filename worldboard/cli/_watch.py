"""The command that films one of the games."""

from pathlib import Path
from typing import Annotated

import typer

from worldboard.cli._queries import PANEL
from worldboard.errors import InputError

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def watch(
    game: Annotated[str, typer.Argument(metavar="GAME", help="Such as pong.")],
    out: Annotated[
        Path | None, typer.Option(help="The GIF to write. The default is GAME.gif.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    policy: Annotated[
        str | None,
        typer.Option(
            help="random, skilled or noisy. The default is skilled, or any in a scenario."
        ),
    ] = None,
    scenario: Annotated[str | None, typer.Option(help="A situation to stage.")] = None,
    frames: Annotated[int, typer.Option(min=1, max=1000, help="At most.")] = 128,
    size: Annotated[int, typer.Option(min=16, max=512, help="In pixels a side.")] = 256,
) -> None:
    """Play one of the eight games, and save it as an animated GIF."""
    from worldboard import games
    from worldboard.cli._output import plain

    if policy is None and scenario is None:
        policy = "skilled"
    try:
        played = games.play(game.lower(), seed, scenario=scenario, policy=policy, max_frames=frames)
    except ValueError as error:
        raise InputError(str(error)) from None
    path = out or Path(f"{played.game}.gif")
    if path.suffix.lower() != ".gif":
        raise InputError(f"--out is {path}, but the film is a GIF. End its name with .gif.")
    path.parent.mkdir(parents=True, exist_ok=True)
    games.write_gif(path, played, size)
    print(plain(f"Wrote {len(played.states)} frames of {played.game} to {path}"))
    scenarios = games.info(played.game).scenarios
    if scenario is None:
        print(f"Its scenarios: {', '.join(scenarios)}")
    else:
        print(f"Frame {played.key_frame}: {scenarios[scenario]}")
