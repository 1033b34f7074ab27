"""A team's webhooks."""

from worldboard.client._connection import Connection


class WebhookCalls(Connection):
    pass
