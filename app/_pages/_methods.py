"""A method's profile across benchmarks."""

from apiflask import APIBlueprint

pages = APIBlueprint("methods", __name__, enable_openapi=False)
