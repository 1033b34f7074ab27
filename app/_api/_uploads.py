"""Resumable uploads."""

from apiflask import APIBlueprint

api = APIBlueprint("uploads_api", __name__, tag="Uploads")
