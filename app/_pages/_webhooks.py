"""The account's page of webhooks."""

from typing import Any

from apiflask import APIBlueprint
from flask import flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from worldboard.app import _orders
from worldboard.app._callers import login_required, member
from worldboard.app._current import current_site
from worldboard.app._problems import status_of
from worldboard.errors import InputError
from worldboard.schemas.webhooks import WebhookOrder
from worldboard.store import webhooks
from worldboard.store.identity import teams

pages = APIBlueprint("webhooks", __name__, url_prefix="/account/webhooks", enable_openapi=False)


@pages.before_request
@login_required
def _for_members_only() -> None:
    pass


@pages.errorhandler(InputError)
def _show_refusal(error: InputError) -> ResponseReturnValue:
    return _render(error=error), status_of(error)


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
    return _done("A test is queued, for a worker to send. Reload the page to see how it went.")


@pages.post("/<id>/remove")
def remove_webhook(id: str) -> ResponseReturnValue:
    webhooks.remove(current_site(), member(), id)
    return _done("The webhook is removed.")


def _render(**outcome: Any) -> str:
    site, account = current_site(), member()
    return render_template(
        "accounts/webhooks.html",
        webhooks=webhooks.of_user(site, account),
        team_choices=[(team.name, team.name) for team in teams.of_user(site, account.id)],
        **outcome,
    )


def _done(message: str) -> ResponseReturnValue:
    flash(message)
    return redirect(url_for(".overview"), 303)
