"""Commands that hand a submission to a server, and manage it there."""

import signal
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from worldboard.cli import _options as options
from worldboard.errors import InputError, UploadError

if TYPE_CHECKING:
    from worldboard.client._destination import Destination
    from worldboard.schemas import Receipt

PANEL = "With a site"
commands = typer.Typer()

Slug = Annotated[
    str,
    typer.Argument(
        metavar="BENCHMARK",
        help="Such as worldtest-mini.",
        autocompletion=options.complete_benchmark,
    ),
]
Id = Annotated[str, typer.Argument(metavar="ID", help="A submission's id.")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the score and the rank.")]


@commands.command(rich_help_panel=PANEL)
def submit(
    benchmark: Slug,
    path: Annotated[
        str | None, typer.Argument(metavar="SUBMISSION", help=options.SUBMISSION)
    ] = None,
    wait: Wait = False,
    name: Annotated[
        str | None,
        typer.Option(help="Its name on the board.", show_default="the folder's, file's or image's"),
    ] = None,
    team: Annotated[str | None, typer.Option(help="One of your teams.")] = None,
    version: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="An earlier open version.")
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Keep it to your team until you publish it.")
    ] = False,
    conditions: options.Conditions = None,
    check_only: Annotated[
        bool, typer.Option("--check-only", "--dry-run", help="Check it, and send nothing.")
    ] = False,
    no_check: Annotated[
        bool, typer.Option("--no-check", help="Send it unread, and leave the checks to the site.")
    ] = False,
    model: options.Model = None,
    settings: options.ModelSettings = None,
    image: Annotated[
        str | None,
        typer.Option(metavar="REFERENCE", help="An image in a registry that the site lists."),
    ] = None,
    idempotency_key: Annotated[
        str | None,
        typer.Option(metavar="KEY", help="With the same key, a repeat gives the same submission."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Check a submission, and send it to be ranked.

    It needs `worldboard login`, or WORLDBOARD_URL and WORLDBOARD_TOKEN. If a large upload breaks
    off, the same command goes on from there.
    """
    from worldboard.cli._following import follow, page_of, show_ending
    from worldboard.cli._output import say
    from worldboard.client import Client
    from worldboard.language_model import parse_settings

    if [path, model, image].count(None) != 2 or (settings and model is None):
        raise InputError(
            "Give either a SUBMISSION, or --model NAME with any --set, or --image REFERENCE."
        )
    if check_only and no_check:
        raise InputError("--check-only with --no-check would do nothing. Leave one out.")
    # So that temporary files are removed on SIGTERM as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    chosen = parse_settings(settings or ())
    how: dict[str, Any] = {"team": team, "version": version, "conditions": conditions or ()}
    with Client(on_notice=say) as client:
        destination = None
        if not no_check:
            destination = client.destination(benchmark, version, conditions or ())
            destination.check_sender(team)
            # A repeat is answered as before, though the version has closed since.
            if idempotency_key is None:
                destination.check_open()
        how |= {"private": private, "idempotency_key": idempotency_key}
        receipt = None
        if path is not None:
            send = None if check_only else partial(client.submit, benchmark, **how)
            receipt = _hand_in(path, name, destination, send)
        elif image is not None and not check_only:
            receipt = client.submit_image(benchmark, image, name, **how)
            say(f"Pinned to {receipt.image_digest}.")
        elif model is not None and not check_only:
            receipt = client.submit_model(benchmark, model, chosen, name, **how)
        if receipt is None:
            left = "" if path else f" The site checks the {'model' if model else 'image'} itself."
            (say if as_json else print)(f"No fault was found, and nothing was sent.{left}")
            return
        say(f"{_outcome_of(receipt)}: {page_of(client, receipt)}")
        if wait:
            receipt = receipt.model_copy(update=dict(follow(client, receipt.id)))
        elif not (as_json or receipt.ended):
            print(receipt.id)
            say(f"Follow it with `worldboard status {receipt.id} --wait`.")
        show_ending(client, receipt, as_json=as_json)


@commands.command(rich_help_panel=PANEL)
def status(id: Id, wait: Wait = False, as_json: options.AsJson = False) -> None:
    """Show a submission's progress, or its score and rank."""
    from worldboard.cli._following import follow, page_of, show_ending, state_of
    from worldboard.cli._output import say
    from worldboard.client import Client

    with Client(on_notice=say) as client:
        submission = client.submission(id)
        if wait:
            submission = follow(client, id)
        elif not (as_json or submission.ended):
            done = submission.progress.episodes_done
            print(f"{state_of(submission)}{f', {done} done' * bool(done)}.")
            print(page_of(client, submission))
        show_ending(client, submission, as_json=as_json)


@commands.command(rich_help_panel=PANEL)
def cancel(id: Id) -> None:
    """Stop a submission that is queued or running."""
    from worldboard.client import Client

    with Client() as client:
        print(f"It is stopped: {client.url}/submissions/{client.cancel(id).id}")


@commands.command(rich_help_panel=PANEL)
def publish(id: Id) -> None:
    """Put a private or withdrawn submission on its board."""
    from worldboard.client import Client

    with Client() as client:
        print(f"It is public: {client.url}/submissions/{client.publish(id).id}")


@commands.command(rich_help_panel=PANEL)
def withdraw(id: Id) -> None:
    """Take a submission off its board."""
    from worldboard.client import Client

    with Client() as client:
        print(f"It is off the board: {client.url}/submissions/{client.withdraw(id).id}")


def _hand_in(
    given: str,
    name: str | None,
    destination: "Destination | None",
    send: "Callable[..., Receipt] | None",
) -> "Receipt | None":
    """Checked if it has a `destination`, and sent if there is a way."""
    from worldboard.cli._progress import progress_of
    from worldboard.cli._sources import as_one_file, find_source
    from worldboard.client._submissions import default_name

    source = find_source(given)
    if name is None:
        name = default_name(source) if isinstance(source, Path) else source.name
    if destination is not None and not isinstance(source, Path):
        source.check_platform(destination.caller.machine)
    with as_one_file(source) as upload:
        if destination is not None:
            destination.check_size(upload.stat().st_size)
            if isinstance(source, Path):
                _examine(upload, given, destination)
        if send is None:
            return None
        with progress_of("Uploading", in_bytes=True) as progress:
            return send(upload, name, on_progress=progress)


def _examine(upload: Path, given: str, destination: "Destination") -> None:
    from rich.filesize import decimal

    from worldboard.cli._output import say
    from worldboard.sandboxes.preflight import examine_upload

    try:
        examined = examine_upload(upload, destination.benchmark, destination.caller.python)
    except UploadError as error:
        raise UploadError(
            f"{given} was not sent. {error}\nTo send it as it is, add --no-check."
        ) from None
    kind = examined.kind or "what it holds is left to the site"
    say(f"Checked {given}: {kind}, {decimal(upload.stat().st_size)}.")
    for warning in examined.warnings:
        say(f"Warning: {warning}")


def _outcome_of(receipt: "Receipt") -> str:
    if not receipt.duplicate:
        return f"Submitted {receipt.name!r} to {receipt.benchmark} v{receipt.version}"
    where = "withdrawn" if receipt.withdrawn else "private" if receipt.private else "public"
    added = ", ".join(receipt.added_conditions)
    gains = f". It keeps its score, and now also plays {added}" if added else ""
    return f"Your team has sent this very file before, as {receipt.name!r}, which is {where}{gains}"
