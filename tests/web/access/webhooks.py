from tests.web.access._calls import ITS_TEAM, MEMBERS, OWNER, change, get
from tests.web.town import WEBHOOK_HOST

CALLS = [
    *get("webhooks_api.list_webhooks webhooks.overview", MEMBERS),
    *change(
        "webhooks_api.add_webhook webhooks.add_webhook",
        ITS_TEAM,
        {"url": f"{WEBHOOK_HOST}/new", "team": "ada"},
    ),
    *change("webhooks_api.test_webhook webhooks.test_webhook", OWNER, id="{webhook}"),
    *change("DELETE:webhooks_api.remove_webhook webhooks.remove_webhook", OWNER, id="{webhook}"),
]
