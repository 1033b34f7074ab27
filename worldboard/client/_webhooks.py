"""A team's webhooks."""

import time

from worldboard.client._connection import Connection, route
from worldboard.errors import NotFoundError
from worldboard.schemas.webhooks import Delivery, NewWebhook, Webhook, WebhookList

_POLL_SECONDS = 0.5


class WebhookCalls(Connection):
    def webhooks(self) -> WebhookList:
        """Those of all your teams, with their latest deliveries."""
        return self._get(WebhookList, route("webhooks"))

    def webhook(self, webhook_id: str) -> Webhook:
        """Raises NotFoundError."""
        for each in self.webhooks().items:
            if each.id == webhook_id:
                return each
        raise NotFoundError(
            "Your teams have no webhook with this id. `worldboard webhook list` gives their ids."
        )

    def add_webhook(self, url: str, *, team: str | None = None) -> NewWebhook:
        """For your default team, unless another is named. Keep its `secret`: it is given once."""
        return self._call(NewWebhook, "POST", route("webhooks"), json={"url": url, "team": team})

    def test_webhook(self, webhook_id: str, *, wait: float = 30) -> Delivery:
        """Have a test sent. It is still `pending` if no worker has done so in `wait` seconds."""
        sent = self._call(Delivery, "POST", route("webhooks", webhook_id, "test"))
        deadline = time.monotonic() + wait
        while sent.state == "pending" and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            latest = {each.id: each for each in self.webhook(webhook_id).deliveries}
            sent = latest.get(sent.id, sent)
        return sent

    def remove_webhook(self, webhook_id: str) -> WebhookList:
        return self._call(WebhookList, "DELETE", route("webhooks", webhook_id))
