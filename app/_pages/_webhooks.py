"""The account's page of webhooks."""

from typing import Any

from apiflask import APIBlueprint
from flask import render_template
from flask.typing import ResponseReturnValue

from worldboard.app import _orders
from worldboard.app._callers import member
from worldboard.app._current import current_site
from worldboard.app._pages._member_forms import done, for_members
from worldboard.schemas.webhooks import WebhookOrder
from worldboard.store import webhooks
from worldboard.store.identity import teams

pages = APIBlueprint("webhooks", __name__, url_prefix="/account/webhooks", enable_openapi=False)


@pages.get("")
def overview() -> str:
    return _render()


@pages.post("")
def add_webhook() -> str:
    # No redirect: the secret would have to wait for the next request in a cookie.
    return _render(made=webhooks.add(current_site(), member(), _orders.from_form(WebhookOrder)))


@pages.post("/<id>/test")
def test_webhook(id: str) -> ResponseReturnValue:
    webhooks.send_test(current_site(), member(), id)
    return done("A test is queued, for a worker to send. Reload the page to see how it went.")


@pages.post("/<id>/remove")
def remove_webhook(id: str) -> ResponseReturnValue:
    webhooks.remove(current_site(), member(), id)
    return done("The webhook is removed.")


def _render(**outcome: Any) -> str:
    site, account = current_site(), member()
    return render_template(
        "accounts/webhooks.html",
        webhooks=webhooks.of_user(site, account),
        team_choices=[(team.name, team.name) for team in teams.of_user(site, account.id)],
        **outcome,
    )


for_members(pages, _render)
