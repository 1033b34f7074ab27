"""Commands for a site's language models. None takes a key as an argument, which others can see."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from worldboard._desktops import as_text
from worldboard.cli import _options as options
from worldboard.cli._login import PANEL
from worldboard.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from worldboard.schemas import OfferedUpstream

commands = typer.Typer()
_keys = typer.Typer(help="Language models, and the keys to them.", no_args_is_help=True)
commands.add_typer(_keys, name="keys", rich_help_panel=PANEL)

Upstream = Annotated[str, typer.Argument(help="Its name, as `keys list` gives it.")]
Team = Annotated[str | None, typer.Option(help="One of your teams.")]
Organiser = Annotated[bool, typer.Option("--organiser", help="The site's own key. For admins.")]


@_keys.command("list")
def list_(as_json: options.AsJson = False) -> None:
    """List the upstreams, their models, and who has set a key."""
    from worldboard.cli._output import plain
    from worldboard.client import Client

    with Client() as client:
        offered = client.upstreams()
    if as_json:
        print(offered.model_dump_json(indent=2))
    else:
        described = "\n".join(map(_described, offered.items))
        print(plain(described or "This site offers no language model."))


@_keys.command("set", context_settings={"allow_extra_args": True})
def set_(
    context: typer.Context, upstream: Upstream, team: Team = None, organiser: Organiser = False
) -> None:
    """Store a key, from a prompt or from stdin."""
    from worldboard.client import Client

    if context.args:
        raise InputError("A key is never an argument. Leave it out, and paste it or pipe it in.")
    with Client() as client:
        # Before the name goes into an address, in case it is a key.
        names = [each.name for each in client.upstreams().items]
        if upstream not in names:
            raise NotFoundError(
                f"There is no such upstream. This site has: {', '.join(names) or 'none'}."
            )
        client.set_key(upstream, _read_key(), team=team, organiser=organiser)
    print(f"The key to {upstream} is stored. It cannot be shown again.")


@_keys.command()
def remove(upstream: Upstream, team: Team = None, organiser: Organiser = False) -> None:
    """Delete a key."""
    from worldboard.client import Client

    with Client() as client:
        client.remove_key(upstream, team=team, organiser=organiser)
    print(f"The key to {upstream} is deleted.")


@_keys.command()
def spending(as_json: options.AsJson = False) -> None:
    """Show what each team has spent, failed attempts included. For admins."""
    from worldboard.cli._output import plain
    from worldboard.client import Client

    with Client() as client:
        spent = client.spending()
    lines = (
        f"{row.team} at {row.upstream}, paid by the {row.payer}: {row.requests:,} requests, "
        f"{row.tokens:,} tokens, ${row.usd:,.4f}, of which ${row.lost_usd:,.4f} lost"
        for row in spent.items
    )
    described = plain("\n".join(lines)) or "Nothing has been spent."
    print(spent.model_dump_json(indent=2) if as_json else described)


def _read_key() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Key", hide_input=True, err=True))
    return as_text(sys.stdin.buffer.read())


def _described(upstream: "OfferedUpstream") -> str:
    trust = "trusted with hidden episodes" if upstream.trusted else "for public episodes only"
    lines = [f"{upstream.name}: the {upstream.api} API, {trust}"]
    for model in upstream.models:
        prices = f"${model.input_price:g} in, ${model.output_price:g} out"
        lines.append(f"    {model.name}: {prices}, for a million tokens")
    for key in upstream.keys:
        stale = "" if key.usable else ". It is out of date: set it again"
        owner = key.team or "the organiser"
        lines.append(f"    Key of {owner}, set by {key.set_by} on {key.set_at:%Y-%m-%d}{stale}")
    if not upstream.needs_key:
        lines.append("    It needs no key")
    elif upstream.organiser_pays:
        lines.append("    The organiser pays for teams without a key")
    elif not upstream.keys:
        lines.append("    No key is set")
    return "\n".join(lines)
