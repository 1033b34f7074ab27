"""Commands that keep a site's token on this machine."""

import getpass
import os
import sys
from typing import Annotated

import typer

from worldboard.cli import _options as options
from worldboard.errors import InputError

PANEL = "Your account on a site"
commands = typer.Typer()

Url = Annotated[
    str | None,
    typer.Argument(help="The site's address. Default: WORLDBOARD_URL, or that of the last login."),
]


@commands.command(rich_help_panel=PANEL)
def login(url: Url = None) -> None:
    """Store a token for a site, and make that site the usual one.

    It asks for the token, or reads it from a pipe.
    """
    from worldboard.cli._output import plain, say
    from worldboard.client import Client
    from worldboard.client._connection import chosen_site
    from worldboard.client._logins import logins_file, read_logins, write_logins

    # A broken file is told of before the token is typed.
    read_logins()
    site = chosen_site(url)
    # So that no token goes to a mistyped address, or unencrypted to a site that wants HTTPS.
    with Client(site, "") as stranger:
        stranger.health()
    token = _ask_for_token(site)
    with Client(site, token) as client:
        caller = client.me()
    logins = read_logins()
    logins.site, logins.tokens[site] = site, token
    write_logins(logins)
    print(plain(f"Logged in to {site} as {caller.name}. The token is in {logins_file()}."))
    if caller.scope == "read":
        say("This token may only read. To submit, make one that may.")
    if (other := chosen_site(None)) != site:
        say(f"WORLDBOARD_URL goes first, and names {other}. Unset it to use this site.")
    if _token_in_environment() not in ("", token):
        say("WORLDBOARD_TOKEN goes first, and holds another token. Unset it to use this one.")


@commands.command(rich_help_panel=PANEL)
def logout(url: Url = None) -> None:
    """Forget a site's token."""
    from worldboard.cli._output import plain, say
    from worldboard.client._connection import chosen_site
    from worldboard.client._logins import read_logins, write_logins

    site, logins = chosen_site(url), read_logins()
    if logins.tokens.pop(site, None) is None:
        others = f" There is one for {', '.join(logins.tokens)}." if logins.tokens else ""
        print(plain(f"No token is stored for {site}.{others}"))
    else:
        write_logins(logins)
        print(plain(f"Logged out of {site}. The token works until you revoke it at {site}/account"))
    if _token_in_environment():
        say("WORLDBOARD_TOKEN is still set, and is used.")


@commands.command(rich_help_panel=PANEL)
def whoami(as_json: options.AsJson = False) -> None:
    """Say which site and account the other commands use."""
    from worldboard.cli._output import plain
    from worldboard.client import Client
    from worldboard.client._logins import logins_file

    with Client() as client:
        client.require_token("You are not logged in")
        caller = client.me()
    if as_json:
        print(caller.model_dump_json(indent=2))
        return
    source = "WORLDBOARD_TOKEN" if _token_in_environment() else logins_file()
    print(plain(f"{caller.name} at {client.url}\nTeams: {', '.join(caller.teams)}"))
    print(plain(f"Token: from {source}, with the scope {caller.scope}"))


def _ask_for_token(site: str) -> str:
    from worldboard._desktops import as_text
    from worldboard.cli._output import say
    from worldboard.client._logins import site_address

    if sys.stdin.isatty():
        say(f"Make a token at {site}/account")
        token = getpass.getpass("Paste it here (it stays hidden): ")
    else:
        token = as_text(sys.stdin.buffer.read()).strip()
        # The environment's token belongs to the environment's site.
        if not token and site == site_address(os.environ.get("WORLDBOARD_URL", "").strip() or site):
            token = _token_in_environment()
    if not (token := token.strip().strip("'\"")):
        raise InputError(f"No token was given. Make one at {site}/account, and paste or pipe it.")
    return token


def _token_in_environment() -> str:
    return os.environ.get("WORLDBOARD_TOKEN", "").strip()
