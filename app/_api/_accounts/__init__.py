"""Tokens, teams, people and the audit log."""

from worldboard.app._api._accounts import _teams, _tokens  # noqa: F401
from worldboard.app._api._accounts._blueprint import api
from worldboard.app._api._accounts._people import PeopleQuery, audit_page

__all__ = ["PeopleQuery", "api", "audit_page"]
