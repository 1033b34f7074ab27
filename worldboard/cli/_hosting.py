"""Commands that run a site: serve, web and worker, and a container's check on them."""

import os
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from worldboard.cli import _options as options
from worldboard.cli._role_log import announce, logged_as
from worldboard.errors import InputError

PANEL = "Hosting a site"
commands = typer.Typer()

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 for all.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")]


@commands.command(rich_help_panel=PANEL)
def serve(
    data: options.Data = None,
    port: Port = 8000,
    workers: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", show_default="one a core", help="Worker processes."),
    ] = None,
    host: Host = "127.0.0.1",
) -> None:
    """Run the web role, the queue and workers. Ctrl-C stops them all."""
    from worldboard.hosting import exposure
    from worldboard.hosting.serve import serve

    folder = data or options.DEFAULT_DATA

    def welcome(address: str) -> None:
        where = shlex.quote(str(Path(folder).resolve()))
        announce(
            f"\nWorldboard is at {address}\n\nTo become admin, sign up there and then run:\n"
            f"    {_this_program()} admin token YOUR_USER_NAME --admin --data {where}\n\n"
            "To submit, make a token on your account page there and then run:\n"
            f"    {_this_program()} login {address}\n"
        )

    with logged_as("serve"):
        exposure.warn(options.role_settings(folder), host)
        serve(folder, host, port, options.cores() if workers is None else workers, welcome)


@commands.command(rich_help_panel=PANEL)
def web(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    processes: Annotated[int, typer.Option(min=1, metavar="N", help="gunicorn's processes.")] = 2,
    data: options.Data = None,
    socket: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run the web role alone, on WORLDBOARD_DATABASE_URL, _REDIS_URL and _BLOB_URL."""
    from worldboard.hosting import exposure, listening

    with logged_as("web"):
        settings = options.role_settings(data)
        if socket is None:
            # Without `serve` above it, which would have done all this and handed its socket down.
            from worldboard.hosting.startup import prepared_meanwhile

            listener = listening.reserve(host, port)
            exposure.warn(settings, host)
            with prepared_meanwhile(settings):
                from worldboard.hosting.web import run_web
            # So that a script which reads the address waits for its answer, and is not refused.
            listening.listen(listener)
            announce(f"Worldboard is at {listening.address_of(listener)}")
            socket = listener.detach()
        else:
            from worldboard.hosting.web import run_web

            listening.await_listening(socket)
        run_web(settings, socket, processes)


@commands.command(rich_help_panel=PANEL)
def worker(data: options.Data = None) -> None:
    """Run one worker, on WORLDBOARD_DATABASE_URL, _REDIS_URL and _BLOB_URL."""
    from worldboard.hosting import pulse
    from worldboard.hosting.exiting import prompt_exit
    from worldboard.hosting.startup import open_when_up
    from worldboard.store.operating import readiness
    from worldboard.worker import run_worker

    with prompt_exit(), logged_as("worker"):
        settings = options.role_settings(data)
        site = open_when_up(settings)
        if path := settings.health_file:
            pulse.keep(path, settings.lease_seconds, lambda: readiness.is_live_worker(site))
        run_worker(site)


@commands.command(rich_help_panel=PANEL)
def health() -> None:
    """Exit with 0 if the worker that has this WORLDBOARD_HEALTH_FILE is live."""
    from worldboard.hosting import pulse

    if not (path := os.environ.get("WORLDBOARD_HEALTH_FILE")):
        raise InputError(
            "Set WORLDBOARD_HEALTH_FILE to the same path for the worker and for this command. "
            "For the web role, ask /readyz."
        )
    pulse.check(Path(path))
    print("The worker is live.")


@commands.command(hidden=True)
def ship(slug: str) -> None:
    """Publish a slow shipped benchmark beside a running site, into the site's log."""
    from worldboard.hosting import shipped
    from worldboard.hosting.startup import open_when_up

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with logged_as("publisher"), open_when_up(options.role_settings(None)) as site:
        shipped.publish(site, slug, shipped.progress_in_log(slug), in_background=True)


def _this_program() -> str:
    """As it can be typed in another terminal."""
    script = Path(sys.executable).with_name("worldboard")
    return shlex.quote(str(script)) if script.exists() else f"{sys.executable} -m worldboard"
