"""The command that replays evidence."""

from pathlib import Path
from typing import Annotated

import typer

from worldboard.cli._agents import PANEL
from worldboard.errors import InputError

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def verify(
    bundle: Annotated[Path, typer.Argument(help="A submission's evidence.")],
    against_site: Annotated[
        bool, typer.Option("--against-site", help="Also compare it with the site's own record.")
    ] = False,
) -> None:
    """Replay an evidence bundle. Succeeds only if every record and score holds."""
    from worldboard import evidence
    from worldboard.cli._output import plain

    if against_site:
        from worldboard.client import Client

        with Client() as client:
            report = evidence.verify(bundle, client)
    else:
        report = evidence.verify(bundle)
    if report.faults:
        raise InputError("\n    ".join(("The evidence does not hold.", *report.faults)))
    print(f"All {report.episodes} episodes replay to the scores that the bundle claims.")
    if report.result_checked:
        print("The overall score follows from them.")
    else:
        print("The overall score is not checked: the bundle does not hold all ranked episodes.")
    if report.seal is None:
        print("The bundle is of format 1, which has no hash chains.")
    else:
        print(f"The hash chains are unbroken, under the seal {report.seal}.")
    if against_site:
        print("The site has the same records and the same result.")
    if provenance := report.provenance:
        mark = "reproducible." if provenance.reproducible else "only auditable."
        print(plain(" ".join((f"The run is {mark}", *provenance.reasons))))
