"""Commands that look after what a site keeps: backup, restore and collect."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from worldboard._plurals import counted
from worldboard.cli import _options as options
from worldboard.cli._hosting import PANEL
from worldboard.errors import InputError

if TYPE_CHECKING:
    from worldboard.store import Settings
    from worldboard.store.backups import Summary
    from worldboard.store.blobs import Stored

commands = typer.Typer()

_PIPE = Path("-")
_PROGRESS_SECONDS = 5


@commands.command(rich_help_panel=PANEL)
def backup(
    file: Annotated[
        Path,
        typer.Argument(help="A new file, a folder for one named by the time, or - for stdout."),
    ],
    data: options.Data = None,
    vault_key: Annotated[
        bool, typer.Option(help="Include vault.key, which decrypts the keys to language models.")
    ] = True,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Go on past blobs that are lost or damaged.")
    ] = False,
) -> None:
    """Copy a whole site into one file, even while it runs."""
    from worldboard.store import backups

    settings = _existing_site(data)
    _unwind_on_sigterm()
    if file == _PIPE:
        if sys.stdout.isatty():
            raise InputError("A backup is not for a terminal. Name a file, or add `> FILE`.")
        summary = backups.take(
            settings,
            sys.stdout.buffer,
            with_vault_key=vault_key,
            allow_missing=allow_missing,
            progress=_progress(),
        )
    else:
        if file.is_dir():
            file /= f"worldboard-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.tar"
        summary = backups.take_to_file(
            settings,
            file,
            with_vault_key=vault_key,
            allow_missing=allow_missing,
            progress=_progress(),
        )
        print(file)
    _report("Backed up", summary)


@commands.command(rich_help_panel=PANEL)
def restore(
    file: Annotated[Path, typer.Argument(help="What `backup` wrote, or - for stdin.")],
    data: options.Data = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only read it through, to see that it is whole.")
    ] = False,
    ignore_connections: Annotated[
        bool, typer.Option("--ignore-connections", help="Though the database is open elsewhere.")
    ] = False,
) -> None:
    """Fill an empty site from a backup, on any database and blob store."""
    from worldboard.store import backups

    _unwind_on_sigterm()
    with _opened(file) as source:
        if check:
            _report("The backup is whole, with", backups.check(source, _progress()))
            return
        summary = backups.restore(
            options.site_settings(data),
            source,
            ignore_connections=ignore_connections,
            progress=_progress(),
        )
    _report("Restored", summary)


@commands.command(rich_help_panel=PANEL)
def collect(
    data: options.Data = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would be moved or deleted.")
    ] = False,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="SITE", help="Another site, which no longer needs its blobs here."),
    ] = None,
) -> None:
    """Remove the blobs that nothing needs. Workers do this once a day."""
    from worldboard.store import Site
    from worldboard.store.operating import collection

    if dry_run and forget:
        raise InputError("--forget changes the store, so it cannot be part of a dry run.")
    with Site(_existing_site(data)) as site:
        for name in forget or ():
            collection.forget_site(site, name)
        if not dry_run:
            site.blobs.discard_abandoned()
        done = collection.collect(site, dry_run=dry_run)
    print(f"Needed: {counted(done.needed, 'blob')}")
    for deed, plan, blobs in (
        ("Moved to the trash", "Would move to the trash", done.trashed),
        ("Taken out of the trash", "Would take out of the trash", done.recovered),
        ("Deleted from the trash", "Would delete from the trash", done.deleted),
    ):
        print(f"{plan if dry_run else deed}: {_amount(blobs)}")
        for blob in blobs if dry_run else ():
            print(f"  {blob.name} {blob.size}")


def _existing_site(data: Path | None) -> "Settings":
    if not options.has_site(data):
        raise InputError(
            f"There is no site in {data or options.DEFAULT_DATA}. Name one with --data or "
            "WORLDBOARD_DATABASE_URL."
        )
    return options.site_settings(data)


def _unwind_on_sigterm() -> None:
    """So that half-written files are removed."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


@contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    if file == _PIPE:
        if sys.stdin.isatty():
            raise InputError("No backup is coming on stdin. Name a file, or add `< FILE`.")
        yield sys.stdin.buffer
        return
    if file.is_dir():
        found = sorted(file.glob("worldboard-*.tar"))
        if len(found) != 1:
            hint = f"the newest is {found[-1]}" if found else "it holds none"
            raise InputError(f"{file} is a folder. Name a backup: {hint}.")
        file = found[0]
    with file.open("rb") as source:
        yield source


def _progress() -> Callable[["Summary"], None]:
    told_at = time.monotonic()

    def tell(summary: "Summary") -> None:
        nonlocal told_at
        if time.monotonic() - told_at > _PROGRESS_SECONDS:
            told_at = time.monotonic()
            print(f"{_blobs(summary.blobs, summary.blob_bytes)} so far.", file=sys.stderr)

    return tell


def _report(deed: str, summary: "Summary") -> None:
    start = summary.start
    lines = [
        f"{deed} {counted(sum(start.rows.values()), 'row')} and "
        f"{_blobs(summary.blobs, summary.blob_bytes)}, "
        f"as of {start.taken_at:%Y-%m-%d %H:%M:%S} UTC.",
        *(f"Warning: the site had lost blob {key}." for key in summary.missing),
        *(f"Warning: {warning}" for warning in summary.warnings),
    ]
    print(*lines, sep="\n", file=sys.stderr)


def _amount(blobs: "list[Stored]") -> str:
    return _blobs(len(blobs), sum(blob.size for blob in blobs))


def _blobs(count: int, size: int) -> str:
    return f"{counted(count, 'blob')} ({size / 2**20:,.1f} MiB)"
