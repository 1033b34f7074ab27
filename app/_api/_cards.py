"""Benchmarks' cards."""

from apiflask import APIBlueprint

from worldboard.app._api._openapi import problems
from worldboard.app._api._queries import VersionQuery
from worldboard.app._cache import cached
from worldboard.app._callers import reader
from worldboard.app._current import current_site
from worldboard.app._security import public_root
from worldboard.schemas.cards import Card
from worldboard.store.versions import cards

api = APIBlueprint("cards_api", __name__, tag="Benchmarks")


@api.get("/benchmarks/<slug>/card")
@api.input(VersionQuery, location="query", arg_name="query")
@cached()
@api.output(Card, description="The card.")
@api.doc(responses=problems({404: "There is no such benchmark or version."}))
def get_card(slug: str, query: VersionQuery) -> Card:
    """Read a benchmark's card

    What it measures, its rules, limits and baselines, how to submit, the source that it follows,
    and how it differs from that.
    """
    return cards.read(current_site(), slug, query.version, reader(), public_root())
