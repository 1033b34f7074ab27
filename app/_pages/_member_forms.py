"""What the pages under an account share: a login, and forms that answer on their own page."""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue

from worldboard.app._callers import login_required
from worldboard.app._problems import status_of
from worldboard.errors import InputError


def for_members(pages: Blueprint, render: Callable[..., str]) -> None:
    """Asks a visitor to log in, and shows a refused form's `error` through `render`."""
    pages.before_request(login_required(lambda: None))
    pages.register_error_handler(InputError, lambda error: (render(error=error), status_of(error)))


def done(message: str, **address: Any) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".overview", **address), 303)
