"""The command that writes a game's training and test data."""

import re
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from worldboard.cli._queries import PANEL
from worldboard.errors import InputError

commands = typer.Typer()

_COUNT = re.compile(r"(?:(?P<split>\w+)\s*=\s*)?(?P<count>[0-9][0-9_]{0,11})")
_THOUSANDS = re.compile(r"(?<=[0-9]),(?=[0-9]{3}\b)")


@commands.command(rich_help_panel=PANEL)
def generate(
    game: Annotated[str, typer.Argument(metavar="GAME", help="Such as pong, or all.")],
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="With all, it gets a folder for each game.")
    ],
    episodes: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[SPLIT=]N",
            help="N in every split, or only the splits named, as in train=500,val=100. "
            "The default is 10,000 in train, and 3,000 each in val, test and scenario.",
        ),
    ] = None,
    seed: Annotated[
        str | None, typer.Option(help="Any number or text. Without it, the public episodes.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that hold other data.")
    ] = False,
) -> None:
    """Write a game's train, val, test and scenario episodes, in the published parquet format."""
    from worldboard import games, states
    from worldboard.cli._output import plain
    from worldboard.cli._progress import progress_of

    sizes = _sizes(episodes or [])
    secret = None if seed is None else seed.encode(errors="surrogateescape")
    game = game.lower()
    folders = {name: folder / name for name in games.NAMES} if game == "all" else {game: folder}
    for name, place in folders.items():
        states.check_room(name, place, episodes=sizes, secret=secret, overwrite=overwrite)
    # So that the unfinished file is removed, as it is after Ctrl-C.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    written = ", ".join(f"{size:,} {split}" for split, size in sizes.items())
    for name, place in folders.items():
        with progress_of(f"Playing {name}") as progress:
            states.generate(
                name, place, episodes=sizes, secret=secret, progress=progress, overwrite=overwrite
            )
        print(plain(f"Wrote {written} episodes of {name} to {place}"), flush=True)


def _sizes(given: list[str]) -> dict[str, int]:
    from worldboard.states import USUAL

    every: dict[str, int] = {} if given else dict(USUAL)
    named: dict[str, int] = {}
    for part in (part for text in given for part in _THOUSANDS.sub("", text).split(",")):
        if not (found := _COUNT.fullmatch(part.strip())):
            raise InputError(
                f"--episodes has {part!r}. Give a whole number, or SPLIT=N as in train=500,val=100."
            )
        size = int(found["count"].replace("_", ""))
        if found["split"]:
            named[found["split"].lower()] = size
        else:
            every = dict.fromkeys(USUAL, size)
    return every | named
