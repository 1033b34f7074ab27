"""Tokens, teams and people."""

from apiflask import APIBlueprint

api = APIBlueprint("accounts_api", __name__, tag="Accounts")
