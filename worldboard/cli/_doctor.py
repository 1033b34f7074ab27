"""The command that checks a site's parts."""

import json
import os
from dataclasses import asdict
from typing import Annotated

import typer

from worldboard.cli import _options as options
from worldboard.cli._hosting import PANEL

commands = typer.Typer()

_INDENT = " " * 18


@commands.command(rich_help_panel=PANEL)
def doctor(
    data: options.Data = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="Leave one out, such as sandbox.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Check this machine and its site, and say how to mend what fails."""
    from worldboard.cli._output import plain
    from worldboard.hosting.doctor import examine

    if data is None and not os.environ.get("WORLDBOARD_DATABASE_URL") and options.has_site(None):
        data = options.DEFAULT_DATA
    checks = []
    for name, finding in examine(data, skip or ()):
        checks.append({"check": name, **asdict(finding)})
        if not as_json:
            said = finding.detail + (f"\nFix: {finding.fix}" if finding.fix else "")
            said = plain(said).replace("\n", f"\n{_INDENT}")
            status = "FAILED" if finding.status == "failed" else finding.status
            print(f"{status:8}{name:10}{said}".encode(errors="replace").decode(), flush=True)
    failures = sorted({check["check"] for check in checks if check["status"] == "failed"})
    if as_json:
        print(json.dumps({"ok": not failures, "checks": checks}, indent=2))
    else:
        print(f"\nFailed: {', '.join(failures)}." if failures else "\nNo check failed.")
    raise typer.Exit(1 if failures else 0)
