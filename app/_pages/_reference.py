"""The API's reference page, made from its OpenAPI document."""

from typing import Any, cast

from apiflask import APIBlueprint
from flask import Response, current_app, render_template

from worldboard.app._current import current_site
from worldboard.app._pages._examples import Example
from worldboard.app._security import public_root
from worldboard.store.versions import benchmarks

pages = APIBlueprint("reference", __name__, enable_openapi=False)


@pages.get("/docs/api")
def api() -> str:
    # APIFlask's `spec` would make the document again each time, and its route does not.
    served = cast(Response, current_app.view_functions["openapi.spec"]())
    document: dict[str, Any] = served.get_json()
    known = _values_on_this_site()
    operations = [
        operation | {"path": path, "method": method.upper()}
        for path, by_method in sorted(document["paths"].items())
        for method, operation in by_method.items()
    ]
    for operation in operations:
        operation["example"] = Example(operation, public_root(), known)
    return render_template("reference.html", document=document, operations=operations)


def _values_on_this_site() -> dict[str, str]:
    """So that examples that read a benchmark run as they are."""
    for first in benchmarks.latest(current_site(), offset=0, limit=1):
        return dict.fromkeys(("slug", "benchmark", "other"), first.slug)
    return {}
