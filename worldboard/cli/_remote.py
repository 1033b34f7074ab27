"""Commands that hand a submission to a server, and manage it there."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from worldboard.cli import _options as options
from worldboard.errors import InputError, SubmissionError

if TYPE_CHECKING:
    from worldboard.client import Client
    from worldboard.schemas import Receipt, Submission

PANEL = "With the server at WORLDBOARD_URL"
commands = typer.Typer()

Slug = Annotated[str, typer.Argument(metavar="BENCHMARK", help="Such as worldtest-mini.")]

Id = Annotated[str, typer.Argument(metavar="ID", help="A submission's id.")]

_UNPLAYED = {
    "pending": "is still to be played",
    "cancelled": "was cancelled",
    "failed": "was not played, through a fault of the service. Ask for it again",
}


@commands.command(rich_help_panel=PANEL)
def submit(
    benchmark: Slug,
    path: Annotated[
        Path | None, typer.Argument(metavar="SUBMISSION", help=options.SUBMISSION)
    ] = None,
    name: Annotated[str | None, typer.Option(help="Its name on the board.")] = None,
    team: Annotated[str | None, typer.Option(help="One of your teams.")] = None,
    version: Annotated[int | None, typer.Option(min=1, help="An earlier open version.")] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Keep it to your team until you publish it.")
    ] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for the score.")] = False,
    conditions: options.Conditions = None,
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
    """Upload a submission, or name an image or a language model. Needs WORLDBOARD_TOKEN.

    If a large upload breaks off, the same command goes on from there.
    """
    from worldboard.cli._output import progress_bar, say, show_cautions, show_result
    from worldboard.client import Client
    from worldboard.language_model import parse_settings

    if [path, model, image].count(None) != 2 or (settings and model is None):
        raise InputError(
            "Give either the path of a SUBMISSION, or --model NAME with any --set, or --image "
            "REFERENCE."
        )
    how: dict[str, Any] = {"name": name, "team": team, "version": version, "private": private}
    how |= {"conditions": conditions or (), "idempotency_key": idempotency_key}
    with Client(on_notice=say) as client:
        if image is not None:
            receipt = client.submit_image(benchmark, image, **how)
            say(f"Pinned to {receipt.image_digest}.")
        elif path is None:
            chosen = parse_settings(settings or ())
            receipt = client.submit_model(benchmark, model or "", chosen, **how)
        else:
            with progress_bar() as bar:
                task = bar.add_task("Uploading", total=None)
                how["on_progress"] = lambda sent, size: bar.update(task, completed=sent, total=size)
                receipt = client.submit(benchmark, path, **how)
        say(f"{_outcome_of(receipt)}: {client.url}/submissions/{receipt.id}")
        submission: Submission = receipt
        if wait:
            submission = receipt.model_copy(update=dict(_watch(client, receipt.id)))
        about = partial(client.benchmark, benchmark, receipt.version)
        scored_on = client.patiently(about) if submission.result else None
    if as_json:
        print(submission.model_dump_json(indent=2))
    elif submission.result and scored_on:
        show_result(submission.result, scored_on.unit, scored_on.columns, scored_on.references)
        show_cautions(scored_on.cautions)
        for condition, state in submission.conditions.items():
            if state != "played":
                say(f"The condition {condition} {_UNPLAYED[state]}.")
    elif not submission.ended:
        print(submission.id)
    if submission.ended and submission.result is None:
        raise SubmissionError(submission.error or "The submission was cancelled.")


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


def _outcome_of(receipt: "Receipt") -> str:
    if not receipt.duplicate:
        return "Submitted"
    where = "withdrawn" if receipt.withdrawn else "private" if receipt.private else "public"
    added = ", ".join(receipt.added_conditions)
    gains = f". It keeps its score, and now also plays {added}" if added else ""
    return f"Your team has sent this very file before, as {receipt.name!r}, which is {where}{gains}"


def _watch(client: "Client", submission_id: str) -> "Submission":
    from worldboard.cli._output import progress_bar, say

    said = {""}

    def show(submission: "Submission") -> None:
        progress, state = submission.progress, _state(submission)
        bar.update(
            task, description=state, completed=progress.episodes_done, total=progress.episodes_total
        )
        if bar.disable and state not in said:
            said.add(state)
            say(state)

    with progress_bar() as bar:
        task = bar.add_task("Queued", total=None)
        return client.wait(submission_id, on_update=show)


def _state(submission: "Submission") -> str:
    progress = submission.progress
    if submission.settled:
        return ""
    if progress.live_workers == 0:
        return "Waiting: the site has no live worker"
    if progress.retrying:
        return "Retrying after a fault of the service"
    if submission.ended:
        return "Scored, and playing its conditions"
    if progress.stage == "waiting":
        return f"Queued, at position {progress.queue_position}"
    return progress.stage.capitalize()
