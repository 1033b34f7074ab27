"""A team's webhooks."""

from apiflask import APIBlueprint
from flask import request

from worldboard.app import _orders
from worldboard.app._api._openapi import NEEDS_TOKEN, json_body, problems
from worldboard.app._callers import bearer
from worldboard.app._current import current_site
from worldboard.errors import InputError
from worldboard.schemas.webhooks import Delivery, NewWebhook, WebhookList, WebhookOrder
from worldboard.store import webhooks

api = APIBlueprint("webhooks_api", __name__, tag="Webhooks")

_UNKNOWN = {403: "The token may only read.", 404: "Your teams have no such webhook."}


@api.get("/webhooks")
@api.output(WebhookList, description="With their latest deliveries, but never their secrets.")
@api.doc(security=NEEDS_TOKEN)
def list_webhooks() -> WebhookList:
    """List your teams' webhooks, and the hosts that one may be on"""
    return webhooks.of_user(current_site(), bearer())


@api.post("/webhooks")
@api.output(NewWebhook, status_code=201, description="Its secret is shown only here.")
@api.doc(
    security=NEEDS_TOKEN,
    extensions={"requestBody": json_body(WebhookOrder)},
    responses=problems(
        {
            403: "You are not in that team, or the token may only read.",
            409: "The site sends no webhooks, or the team has this one or too many.",
            422: "The address is wrong, holds a password, or is on a host that is not listed.",
        }
    ),
)
def add_webhook() -> NewWebhook:
    """Have the site call an address whenever one of a team's submissions ends

    Each message is a POST of JSON, signed by the Standard Webhooks specification. Its `type` is
    `submission.succeeded`, `submission.failed` or `submission.cancelled`.
    """
    account = bearer()
    # Ignoring ?team= would add it to the default team.
    if request.args:
        raise InputError("This call takes no query. Send its fields as a JSON body.")
    return webhooks.add(current_site(), account, _orders.from_json(WebhookOrder))


@api.post("/webhooks/<id>/test")
@api.output(Delivery, status_code=202, description="A worker sends it, once.")
@api.doc(security=NEEDS_TOKEN, responses=problems(_UNKNOWN))
def test_webhook(id: str) -> Delivery:
    """Send a message of the type `webhook.test`

    Its outcome appears among the webhook's `deliveries`.
    """
    return webhooks.send_test(current_site(), bearer(), id)


@api.delete("/webhooks/<id>")
@api.output(WebhookList, description="Those that are left.")
@api.doc(security=NEEDS_TOKEN, responses=problems(_UNKNOWN))
def remove_webhook(id: str) -> WebhookList:
    """Remove a webhook, with what was still to be sent to it"""
    webhooks.remove(current_site(), bearer(), id)
    return webhooks.of_user(current_site(), bearer())
