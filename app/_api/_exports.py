"""A board as a table for papers and scripts."""

from apiflask import APIBlueprint

api = APIBlueprint("exports_api", __name__, tag="Exports")
