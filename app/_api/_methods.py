"""A method's profile across benchmarks."""

from apiflask import APIBlueprint

api = APIBlueprint("methods_api", __name__, tag="Methods")
