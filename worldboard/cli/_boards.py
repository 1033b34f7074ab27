"""The command that reads a server's leaderboard."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from worldboard.cli import _options as options
from worldboard.cli._remote import PANEL, Slug
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.client import Client
    from worldboard.schemas import Snapshot

commands = typer.Typer()

_FORMATS = ("tex", "md", "csv", "parquet", "json")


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
    snapshot: Annotated[
        str | None, typer.Option(metavar="ID", help="The board as this snapshot keeps it.")
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Only this many of the best.")] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="|".join(_FORMATS),
            help="Export it. With --output, the file's suffix is enough.",
            autocompletion=lambda: list(_FORMATS),
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it here.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Print a benchmark's leaderboard, or export it for a paper or a script."""
    from worldboard.cli._output import say, show_board, show_cautions
    from worldboard.client import Client
    from worldboard.schemas import View

    view = View.of(family=family, world=world, group=group, aggregate=aggregate, sealed=sealed)
    if snapshot and (version or view != View()):
        raise InputError("A snapshot is one view of one version. Leave out those options.")
    file = None if output == Path("-") else output
    suffix = _chosen_format(format, file, as_json)
    with Client(token="", on_notice=say) as client:
        if snapshot:
            kept = _snapshot_of(client, benchmark, snapshot)
            board = kept.board.model_copy(update={"entries": kept.board.entries[:top]})
            cautions = kept.benchmark.cautions
        else:
            board = client.leaderboard(benchmark, version, view, top=top)
            cautions = client.benchmark(benchmark, board.version).cautions
        if suffix is None:
            show_board(board)
        elif suffix == "json":
            _write(f"{board.model_dump_json(indent=2)}\n".encode(), file)
        elif snapshot:
            _write(client.export_snapshot(snapshot, suffix, top=top), file)
        else:
            _write(
                client.export(benchmark, suffix, version=board.version, view=view, top=top), file
            )
    if board.stale and suffix is not None:
        say("This view is being ranked again, so entries may be missing. Ask again in a moment.")
    show_cautions(cautions)


def _chosen_format(format: str | None, file: Path | None, as_json: bool) -> str | None:
    """As a suffix. None is the table for terminals."""
    from worldboard.client._exports import suffix_of

    named = (format or "json" * as_json or (file.suffix[1:] if file else "")).strip().lower()
    if not named and file is None:
        return None
    try:
        suffix = "json" if named == "json" else suffix_of(named)
    except InputError:
        fault = f"There is no format {format!r}" if format else f"{file} names no format"
        raise InputError(f"{fault}. Give --format one of: {', '.join(_FORMATS)}.") from None
    if as_json and suffix != "json":
        raise InputError(f"--json and --format {format} disagree. Give one of them.")
    if suffix == "parquet" and file is None and sys.stdout.isatty():
        raise InputError("Parquet is not text. Name a file with --output.")
    return suffix


def _snapshot_of(client: "Client", benchmark: str, snapshot_id: str) -> "Snapshot":
    snapshot = client.snapshot(snapshot_id)
    if (slug := snapshot.benchmark.slug) != benchmark.strip().lower():
        raise InputError(f"Snapshot {snapshot.id} is of {slug}. Name that benchmark.")
    return snapshot


def _write(content: bytes, file: Path | None) -> None:
    from worldboard.cli._output import say

    if file is None:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        file.write_bytes(content)
        say(f"Wrote {file}.")
