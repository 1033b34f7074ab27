"""A method's profile across benchmarks."""

import math

from apiflask import APIBlueprint
from flask import Response, render_template
from pydantic import BaseModel, Field

from worldboard.app._api._methods import MethodQuery
from worldboard.app._current import current_site
from worldboard.app._pages import _figures, _svg
from worldboard.errors import NotFoundError
from worldboard.store.leaderboards import methods

pages = APIBlueprint("methods", __name__, enable_openapi=False)

_ON_A_PAGE = 100


class _ListQuery(BaseModel):
    page: int = Field(default=1, ge=1, le=10**6)


@pages.get("/methods")
@pages.input(_ListQuery, location="query", arg_name="query")
def index(query: _ListQuery) -> str:
    found, page = methods.listed(current_site()), query.page
    last_page = max(1, math.ceil(len(found) / _ON_A_PAGE))
    if page > last_page:
        raise NotFoundError(f"The list of methods has no page {page}. Its last is {last_page}.")
    shown = found[(page - 1) * _ON_A_PAGE :][:_ON_A_PAGE]
    return render_template("methods/index.html", methods=shown, page=page, last_page=last_page)


@pages.get("/methods/profile")
@pages.input(MethodQuery, location="query", arg_name="query")
def profile(query: MethodQuery) -> str:
    method = methods.profile(current_site(), query.team, query.name)
    return render_template("methods/profile.html", method=method)


@pages.get("/methods/profile.svg")
@pages.input(MethodQuery, location="query", arg_name="query")
def profile_svg(query: MethodQuery) -> Response:
    method = methods.profile(current_site(), query.team, query.name)
    return _svg.sent(_figures.of_method(method), method.name, "profile")
