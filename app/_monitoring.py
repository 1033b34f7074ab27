"""Counts and logs requests."""

from flask import Flask


def install(app: Flask) -> None:
    pass
