"""What an admin watches and retries."""

from apiflask import APIBlueprint

api = APIBlueprint("operations_api", __name__, tag="Operations")
