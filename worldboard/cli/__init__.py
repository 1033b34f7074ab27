"""The `worldboard` command. Each command imports what it needs, so that the others start fast."""

import atexit
import gc
import sys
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
    _help,
    _hosting,
    _login,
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

_INTRODUCTION = """\
Worldboard measures whether an AI has learned how a world works.

\b
    worldboard init worldtest my-agent
    worldboard run worldtest-mini my-agent
    worldboard login URL
    worldboard submit worldtest-mini my-agent --wait
"""

_app = typer.Typer(
    help=_INTRODUCTION,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
# Help lists the sections, and the commands in each, in this order.
for _part in (
    *(_agents, _diagnose, _verify, _research, _experiments),
    *(_login, _remote, _boards, _download, _gateway),
    *(_hosting, _doctor, _backups),
    *(_generate, _watch, _train),
):
    _app.add_typer(_part.commands)
_app.add_typer(_webhooks.commands, name="webhook", rich_help_panel=_login.PANEL)
_app.add_typer(_organising.benchmark, name="benchmark", rich_help_panel=_hosting.PANEL)
_app.add_typer(_organising.admin, name="admin", rich_help_panel=_hosting.PANEL)
_app.add_typer(_queries.commands, name="query", rich_help_panel=_queries.PANEL)
_help.use_in(_app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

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
    # Most of a command's objects are its imports, which the collector would walk again and again:
    # while they load, and once more on the way out.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    try:
        _app(prog_name="worldboard")
    except WorldboardError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _fail(message: str) -> None:
    from worldboard.cli._output import plain

    sys.exit(f"Error: {plain(message)}")
