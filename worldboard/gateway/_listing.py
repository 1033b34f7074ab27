"""The list of models, which the gateway answers itself."""

from worldboard.gateway._config import ApiKind
from worldboard.gateway._faults import Refusal
from worldboard.gateway._json import Json
from worldboard.gateway._request import Route


def listing(api: ApiKind, routes: list[Route], name: str) -> Json:
    """Of all models, or of the one named. Raises Refusal."""
    models = {each.model: _described(each) for each in routes if each.upstream.api == api}
    if name in models:
        return models[name]
    if name:
        listed = ", ".join(models) or "none"
        raise Refusal(404, "model_not_found", f"There is no such model. There are: {listed}.")
    if api == "openai":
        return {"object": "list", "data": list(models.values())}
    names: list[str | None] = [*models] or [None]
    ends = {"first_id": names[0], "last_id": names[-1]}
    return {"data": list(models.values()), "has_more": False, **ends}


def _described(route: Route) -> Json:
    if route.upstream.api == "openai":
        return {"id": route.model, "object": "model", "created": 0, "owned_by": route.name}
    return {
        "id": route.model,
        "type": "model",
        "display_name": route.model,
        "created_at": "1970-01-01T00:00:00Z",
        "lifecycle": "active",
    }
