"""The pages. They work without JavaScript, which adds drag and drop, progress and live updates."""

from contextlib import suppress

from flask import Flask
from sqlalchemy.exc import SQLAlchemyError

from worldboard.app._callers import visitor
from worldboard.app._pages import (
    _account,
    _board_views,
    _boards,
    _cards,
    _charts,
    _citations,
    _invitations,
    _keys,
    _methods,
    _operations,
    _organising,
    _people,
    _recovery,
    _reference,
    _sessions,
    _single_sign_on,
    _submissions,
    _teams,
    _versions,
    _webhooks,
    _wording,
)
from worldboard.app._pages._outputs import formats_of, has_dev_split
from worldboard.app._pages._showcase import install as install_showcase
from worldboard.app._security import public_root, public_url
from worldboard.store.identity.accounts import MIN_PASSWORD_CHARACTERS, Account

__all__ = ["install"]


def install(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(_wording.FILTERS)
    app.jinja_env.globals.update(visitor=_visitor, shortest_password=MIN_PASSWORD_CHARACTERS)
    for function in (formats_of, has_dev_split, public_root, public_url, _sessions.doors):
        app.add_template_global(function)
    for module in (_boards, _submissions, _sessions, _account, _reference, _versions, _organising):
        app.register_blueprint(module.pages)
    for module in (_board_views, _charts, _citations, _keys, _methods, _operations, _webhooks):
        app.register_blueprint(module.pages)
    for module in (_cards, _teams, _invitations, _recovery, _single_sign_on, _people):
        app.register_blueprint(module.pages)
    install_showcase(app)


def _visitor() -> Account | None:
    # The page that says the database is down has a header too.
    with suppress(SQLAlchemyError):
        return visitor()
    return None
