"""A method's profile across benchmarks."""

from apiflask import APIBlueprint
from pydantic import BaseModel, Field

from worldboard.app._api._openapi import problems
from worldboard.app._api._queries import PageQuery
from worldboard.app._current import current_site
from worldboard.schemas.methods import Method, MethodPage
from worldboard.store.leaderboards import methods

api = APIBlueprint("methods_api", __name__, tag="Methods")


class MethodsQuery(PageQuery):
    team: str | None = None
    """Only this team's."""


# A name may be `..` or hold slashes, which no path carries through every client and proxy.
class MethodQuery(BaseModel):
    team: str = Field(description="An entry's `team`.")
    name: str = Field(description="Its `name`, in any case.")


@api.get("/methods")
@api.input(MethodsQuery, location="query", arg_name="query")
@api.output(MethodPage, description="One page. Those on the most benchmarks come first.")
def list_methods(query: MethodsQuery) -> MethodPage:
    """List the methods that have a public entry

    A method is a team's entries under one name.
    """
    rest = methods.listed(current_site(), query.team)[query.offset :]
    next_page = query.next_page(more=len(rest) > query.limit, team=query.team)
    return MethodPage(items=rest[: query.limit], next=next_page)


@api.get("/methods/profile")
@api.input(MethodQuery, location="query", arg_name="query")
@api.output(Method, description="Its entry on each benchmark, beside the leader and the baselines.")
@api.doc(responses=problems({404: "No public board has an entry of that team and name."}))
def get_method(query: MethodQuery) -> Method:
    """Read a method's profile across benchmarks"""
    return methods.profile(current_site(), query.team, query.name)
