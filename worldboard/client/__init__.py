"""The HTTP API, typed."""

from worldboard.client._accounts import AccountCalls, AdminCalls
from worldboard.client._boards import BoardCalls
from worldboard.client._connection import DEFAULT_URL, ApiError
from worldboard.client._gateway import GatewayCalls
from worldboard.client._handouts import HandoutCalls
from worldboard.client._methods import MethodCalls
from worldboard.client._organising import OrganiserCalls
from worldboard.client._submissions import SubmissionCalls
from worldboard.client._webhooks import WebhookCalls

__all__ = ["DEFAULT_URL", "ApiError", "Client"]


class Client(
    AccountCalls,
    AdminCalls,
    BoardCalls,
    GatewayCalls,
    HandoutCalls,
    MethodCalls,
    OrganiserCalls,
    SubmissionCalls,
    WebhookCalls,
):
    """`url` and `token` default to WORLDBOARD_URL and WORLDBOARD_TOKEN. Reading needs no token.

    Methods raise ApiError when the service refuses, and PlatformError when it cannot be reached.
    Those that submit or wait first ride out an outage of up to `patience` seconds, and tell
    `on_notice` of it.
    """
