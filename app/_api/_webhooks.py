"""A team's webhooks."""

from apiflask import APIBlueprint

api = APIBlueprint("webhooks_api", __name__, tag="Webhooks")
