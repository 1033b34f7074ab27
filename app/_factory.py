"""Puts the Flask application together."""

from importlib.metadata import version
from pathlib import Path

from apiflask import APIFlask
from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import IntegerConverter

from worldboard.app import (
    _api,
    _bodies,
    _cache,
    _callers,
    _current,
    _monitoring,
    _pages,
    _problems,
    _rates,
    _security,
)
from worldboard.store import Site

_TEMPLATES = Path(__file__).parents[1] / "templates"


class _SmallInteger(IntegerConverter):
    """A number in a path that every database can hold. Any other matches no route."""

    regex = "[0-9]{1,9}"


def create_app(site: Site) -> Flask:
    """The WSGI application of a site. Threads may share it; the caller closes the site."""
    app = APIFlask(
        "worldboard.app",
        title="Worldboard",
        version=version("worldboard"),
        spec_path=f"{_api.PREFIX}/openapi.json",
        # APIFlask's own viewers load their scripts from other hosts.
        docs_path=None,
        json_errors=False,
        template_folder=str(_TEMPLATES),
        static_folder=str(_TEMPLATES / "static"),
    )
    app.extensions[_current.EXTENSION] = site
    app.url_map.converters["int"] = _SmallInteger
    _cache.install(app, site)
    if hops := site.settings.proxies:
        app.wsgi_app = ProxyFix(  # type: ignore[method-assign]
            app.wsgi_app, x_for=hops, x_proto=hops, x_host=hops
        )
    _monitoring.install(app)
    _bodies.install(app)
    _security.install(app, site)
    _callers.install(app)
    _problems.install(app)
    _api.install(app)
    _pages.install(app)
    _rates.install(app, site)
    return app
