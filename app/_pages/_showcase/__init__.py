"""The pages that a track's showcase fills: the gallery, play and replays."""

from flask import Flask

from worldboard.app._pages._showcase import _footage, _gallery, _glimpses, _plays, _replays, _tracks

__all__ = ["install"]


def install(app: Flask) -> None:
    app.jinja_env.globals.update(has_replays=lambda track: track in _tracks.showcases())
    for module in (_tracks, _gallery, _glimpses, _plays, _replays, _footage):
        app.register_blueprint(module.pages)
