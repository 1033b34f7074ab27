"""Where teams' webhooks may lead."""

from typing import Annotated

from pydantic import AfterValidator

from worldboard._environment import FromEnvironment
from worldboard.store._settings._hosts import check_origins


class WebhookSettings(FromEnvironment):
    webhook_hosts: Annotated[str, AfterValidator(check_origins)] = ""
    """Each `[http://]HOST[:PORT]`. With none, the site sends no webhooks."""
