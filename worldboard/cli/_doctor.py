"""The command that checks a site's parts."""

import typer

commands = typer.Typer()
