"""The admin's page: queues, workers and failures."""

from apiflask import APIBlueprint

pages = APIBlueprint("operations", __name__, enable_openapi=False)
