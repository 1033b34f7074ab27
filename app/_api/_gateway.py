"""The language models that agents may use, and the keys to them."""

from apiflask import APIBlueprint
from flask import request

from worldboard.app import _orders
from worldboard.app._api._openapi import NEEDS_TOKEN, problems
from worldboard.app._callers import administrator, bearer
from worldboard.app._current import current_site
from worldboard.errors import InputError
from worldboard.schemas import KeyOrder, KeyOwner, SpendingList, UpstreamList
from worldboard.store.models import model_keys, model_spending

api = APIBlueprint("gateway_api", __name__, tag="Language models")

_REFUSALS = {
    403: "The team is not yours, or the token is no admin's.",
    404: "There is no such upstream or key.",
    422: "A field is missing or wrong.",
}
_KEY_BODY, _OWNER_BODY = (
    {"requestBody": {"content": {"application/json": {"schema": kind.model_json_schema()}}}}
    for kind in (KeyOrder, KeyOwner)
)


@api.get("/upstreams")
@api.output(UpstreamList, description="With the keys that you manage, but never their text.")
@api.doc(security=NEEDS_TOKEN)
def list_upstreams() -> UpstreamList:
    """List the models that agents may ask for, with prices and budgets"""
    return model_keys.offered(current_site(), bearer())


@api.put("/upstreams/<upstream>/key")
@api.output(UpstreamList, description="It is stored, encrypted.")
@api.doc(security=NEEDS_TOKEN, responses=problems(_REFUSALS), extensions=_KEY_BODY)
def set_key(upstream: str) -> UpstreamList:
    """Set a team's key to an upstream, or the organiser's"""
    _check_no_query()
    model_keys.put(current_site(), bearer(), upstream, _orders.from_json(KeyOrder))
    return model_keys.offered(current_site(), bearer())


@api.delete("/upstreams/<upstream>/key")
@api.output(UpstreamList, description="It is deleted.")
@api.doc(security=NEEDS_TOKEN, responses=problems(_REFUSALS), extensions=_OWNER_BODY)
def remove_key(upstream: str) -> UpstreamList:
    """Delete a key"""
    _check_no_query()
    model_keys.remove(current_site(), bearer(), upstream, _orders.from_json(KeyOwner))
    return model_keys.offered(current_site(), bearer())


@api.get("/spending")
@api.output(SpendingList, description="By team, upstream and payer.")
@api.doc(security=NEEDS_TOKEN, responses=problems({403: "The token is no admin's."}))
def get_spending() -> SpendingList:
    """Learn what was spent on models, failed attempts included"""
    administrator()
    return model_spending.summary(current_site())


def _check_no_query() -> None:
    # Ignoring ?team= would change the default team's key.
    if request.args:
        raise InputError("This call takes no query. Send its fields as a JSON body.")
