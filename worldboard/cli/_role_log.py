"""Sends all that a role says, its last words too, to its log."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from worldboard import _logs
from worldboard.errors import WorldboardError

log = logging.getLogger("worldboard")


@contextmanager
def logged_as(role: str) -> Iterator[None]:
    from worldboard.store._settings._operations import OperationSettings
    from worldboard.store.submitting import milestones

    # Before the settings are read, so that a fault in one is logged in the right format.
    _logs.start(role, "json" if _is_json() else "text")
    try:
        _logs.set_level(OperationSettings.from_environment().log_level)
        milestones.log_them()
        yield
    except (WorldboardError, OSError) as error:
        if not _is_json():
            raise
        log.critical("%s", error)
        raise typer.Exit(1) from None


def announce(news: str) -> None:
    """On stdout for a person. Container logs mix that with stderr, so JSON takes it in."""
    if _is_json():
        log.info("%s", " ".join(news.split()))
    else:
        print(news, flush=True)


def _is_json() -> bool:
    return os.environ.get("WORLDBOARD_LOG_FORMAT", "").lower() == "json"
