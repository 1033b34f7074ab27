"""Commands for a team's webhooks."""

from typing import TYPE_CHECKING, Annotated

import typer

from worldboard.cli import _options as options
from worldboard.errors import PlatformError

if TYPE_CHECKING:
    from worldboard.schemas.webhooks import Delivery, WebhookList

commands = typer.Typer(help="Be told when a submission ends.", no_args_is_help=True)

WebhookId = Annotated[str, typer.Argument(metavar="ID", help="As `webhook list` gives it.")]


@commands.command()
def add(
    url: Annotated[str, typer.Argument(help="On a host that the organiser lists.")],
    team: Annotated[str | None, typer.Option(help="One of your teams.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Add a webhook, and print the secret that signs its messages."""
    from worldboard.cli._output import say
    from worldboard.client import Client

    with Client() as client:
        made = client.add_webhook(url, team=team)
    say(f"Added a webhook for {made.team}. Try it with `worldboard webhook test {made.id}`.")
    say("Keep its secret, which cannot be shown again:")
    print(made.model_dump_json(indent=2) if as_json else made.secret)


@commands.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List your teams' webhooks."""
    from worldboard.cli._output import say, show_table
    from worldboard.client import Client

    with Client() as client:
        found = client.webhooks()
    if as_json:
        print(found.model_dump_json(indent=2))
    elif not found.items:
        say(_how_to_add(found))
    else:
        rows = []
        for each in found.items:
            last = _outcome(each.deliveries[0]) if each.deliveries else "Nothing has been sent."
            rows.append((each.id, each.team, each.url, each.obstacle or last))
        show_table(("Id", "Team", "Address", "Latest"), rows)


@commands.command()
def deliveries(webhook_id: WebhookId, as_json: options.AsJson = False) -> None:
    """Show a webhook's latest messages, and how each went."""
    from worldboard.cli._output import say, show_table
    from worldboard.client import Client

    with Client() as client:
        webhook = client.webhook(webhook_id)
    if as_json:
        print(webhook.model_dump_json(indent=2))
    elif not webhook.deliveries:
        say(f"Nothing has been sent. Try `worldboard webhook test {webhook.id}`.")
    else:
        rows = (
            (
                *(f"{each.created_at:%Y-%m-%d %H:%M}", each.type, each.submission or ""),
                *(each.state, str(each.attempts), _outcome(each)),
            )
            for each in webhook.deliveries
        )
        show_table(("When (UTC)", "Type", "Submission", "State", "Attempts", "Outcome"), rows)


@commands.command()
def test(webhook_id: WebhookId) -> None:
    """Have a test message sent. Exits with 0 only if the receiver took it."""
    from worldboard.client import Client

    with Client() as client:
        sent = client.test_webhook(webhook_id)
    if sent.state == "pending":
        raise PlatformError(
            "No worker has sent the test yet. It stays queued, and `worldboard webhook "
            f"deliveries {webhook_id}` will show how it went."
        )
    if sent.state == "failed":
        raise PlatformError(f"The test was not delivered. {sent.outcome}")
    print("The test was delivered.")


@commands.command()
def remove(webhook_id: WebhookId) -> None:
    """Remove a webhook, with what was still to be sent to it."""
    from worldboard.client import Client

    with Client() as client:
        client.remove_webhook(webhook_id)
    print("The webhook is removed.")


def _how_to_add(found: "WebhookList") -> str:
    if not found.hosts:
        return "This site sends no webhooks. Its organiser can list hosts for them."
    return f"You have no webhook. `worldboard webhook add URL` takes {' or '.join(found.hosts)}."


def _outcome(delivery: "Delivery") -> str:
    if delivery.outcome is None:
        return "It waits to be sent."
    again = f" Next attempt at {delivery.due_at:%H:%M} UTC." if delivery.due_at else ""
    return delivery.outcome + again
