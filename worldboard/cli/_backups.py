"""Commands that copy a site out and in again."""

import typer

commands = typer.Typer()
