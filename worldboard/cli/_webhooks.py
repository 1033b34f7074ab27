"""Commands for a team's webhooks."""

import typer

commands = typer.Typer(help="Be told when a submission ends.", no_args_is_help=True)
