"""The API's reference page, made from its OpenAPI document."""

from typing import Any, cast

from apiflask import APIBlueprint
from flask import Response, current_app, render_template

pages = APIBlueprint("reference", __name__, enable_openapi=False)


@pages.get("/docs/api")
def api() -> str:
    # APIFlask's `spec` would make the document again each time, and its route does not.
    served = cast(Response, current_app.view_functions["openapi.spec"]())
    document: dict[str, Any] = served.get_json()
    operations = [
        operation | {"path": path, "method": method.upper()}
        for path, by_method in sorted(document["paths"].items())
        for method, operation in by_method.items()
    ]
    return render_template("reference.html", document=document, operations=operations)
