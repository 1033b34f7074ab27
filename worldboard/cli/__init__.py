"""The `worldboard` command. Each command imports what it needs, so that the others start fast."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from worldboard.cli import (
    _agents,
    _backups,
    _boards,
    _diagnose,
    _doctor,
    _download,
    _experiments,
    _gateway,
    _generate,
    _hosting,
    _organising,
    _queries,
    _remote,
    _research,
    _train,
    _verify,
    _watch,
    _webhooks,
)
from worldboard.errors import WorldboardError

__all__ = ["main"]

_app = typer.Typer(
    help="Worldboard measures whether an AI has learned how a world works.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _commands in (_agents.commands, _remote.commands, _boards.commands, _hosting.commands):
    _app.add_typer(_commands)
for _part in (
    _verify,
    _download,
    _diagnose,
    _generate,
    _watch,
    _train,
    _research,
    _experiments,
    _gateway,
    _doctor,
    _backups,
):
    _app.add_typer(_part.commands)
_app.add_typer(_organising.admin, name="admin", rich_help_panel=_hosting.PANEL)
_app.add_typer(_organising.benchmark, name="benchmark", rich_help_panel=_hosting.PANEL)
_app.add_typer(_webhooks.commands, name="webhook", rich_help_panel=_remote.PANEL)
_app.add_typer(_queries.commands, name="query", rich_help_panel=_queries.PANEL)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"worldboard {version('worldboard')}")
        raise typer.Exit


@_app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the release.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        _app(prog_name="worldboard")
    except WorldboardError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _fail(message: str) -> None:
    from worldboard.cli._output import plain

    sys.exit(f"Error: {plain(message)}")
