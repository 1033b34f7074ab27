"""The account's page of language models and keys."""

from apiflask import APIBlueprint
from flask import render_template, request
from flask.typing import ResponseReturnValue

from worldboard.app._callers import member
from worldboard.app._current import current_site
from worldboard.app._pages._member_forms import done, for_members
from worldboard.errors import InputError
from worldboard.schemas import KeyOrder, KeyOwner
from worldboard.store.identity import teams
from worldboard.store.models import model_keys, model_spending

pages = APIBlueprint("keys", __name__, url_prefix="/account/keys", enable_openapi=False)


@pages.get("")
def overview(error: InputError | None = None) -> str:
    site, account = current_site(), member()
    return render_template(
        "keys.html",
        account=account,
        offered=model_keys.offered(site, account),
        teams=teams.of_user(site, account.id),
        spending=model_spending.summary(site).items if account.is_admin else [],
        error=error,
    )


@pages.post("/<upstream>")
def set_key(upstream: str) -> ResponseReturnValue:
    order = KeyOrder(key=request.form.get("key", ""), **dict(_owner()))
    model_keys.put(current_site(), member(), upstream, order)
    return done(f"The key to {upstream} is stored. It cannot be shown again.")


@pages.post("/<upstream>/remove")
def remove_key(upstream: str) -> ResponseReturnValue:
    model_keys.remove(current_site(), member(), upstream, _owner())
    return done(f"The key to {upstream} is deleted.")


def _owner() -> KeyOwner:
    """With a prefix, as a team may be called `organiser`."""
    kind, _, team = request.form.get("owner", "").partition(":")
    return KeyOwner(team=team or None, organiser=kind == "organiser")


for_members(pages, overview)
