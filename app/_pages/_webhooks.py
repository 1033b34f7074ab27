"""A team's webhooks."""

from apiflask import APIBlueprint

pages = APIBlueprint("webhooks", __name__, enable_openapi=False)
