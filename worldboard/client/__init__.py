"""The HTTP API, typed."""

from worldboard.client._accounts import AccountCalls, AdminCalls
from worldboard.client._boards import BoardCalls
from worldboard.client._connection import DEFAULT_URL, ApiError
from worldboard.client._frames import FrameCalls
from worldboard.client._gateway import GatewayCalls
from worldboard.client._handouts import HandoutCalls
from worldboard.client._methods import MethodCalls
from worldboard.client._operations import OperationCalls
from worldboard.client._organising import OrganiserCalls
from worldboard.client._submissions import SubmissionCalls
from worldboard.client._webhooks import WebhookCalls

__all__ = ["DEFAULT_URL", "ApiError", "Client"]


class Client(
    AccountCalls,
    AdminCalls,
    BoardCalls,
    FrameCalls,
    GatewayCalls,
    HandoutCalls,
    MethodCalls,
    OperationCalls,
    OrganiserCalls,
    SubmissionCalls,
    WebhookCalls,
):
    """`url` and `token` default to WORLDBOARD_URL and WORLDBOARD_TOKEN, and then to what
    `worldboard login` stored. Reading needs no token.

    Methods raise ApiError when the service refuses, and PlatformError when it cannot be reached.
    First, a read or another call that is safe to repeat is tried up to `retries` times more, and
    one that submits or waits rides out an outage. Neither takes more than `patience` seconds over
    it, and both tell `on_notice`.
    """
