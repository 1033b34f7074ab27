"""Signed messages to a team's own servers when its submissions end.

A message is a row, written with the ending that it tells of. Workers send it later.
"""

from worldboard.store.webhooks._endpoints import add, of_user, remove, send_test
from worldboard.store.webhooks._events import announce
from worldboard.store.webhooks._outbox import Attempt, claim, collect, settle, waiting
from worldboard.store.webhooks._secrets import count_secrets

__all__ = [
    "Attempt",
    "add",
    "announce",
    "claim",
    "collect",
    "count_secrets",
    "of_user",
    "remove",
    "send_test",
    "settle",
    "waiting",
]
