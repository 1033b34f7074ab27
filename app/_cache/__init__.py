"""Boards are read far more often than they change, so each process keeps what it has rendered.

| What has happened since                     | A request costs                                  |
|---------------------------------------------|--------------------------------------------------|
| Nothing was committed, and under a second   | One tiny read, outside Flask (`_shortcut`)       |
| Something was, but no board changed         | Flask, the caller's check and a stamp (`_views`) |
| A board changed                             | A rendering, which all who wait for it share     |
"""

from flask import Flask

from worldboard.app._cache import _parts, _views
from worldboard.app._cache._effort import Effort
from worldboard.app._cache._parts import shared
from worldboard.app._cache._shelf import Shelf
from worldboard.app._cache._shortcut import Shortcut
from worldboard.app._cache._views import cached, is_cached
from worldboard.limits import MIB
from worldboard.store import Site
from worldboard.store.leaderboards.commits import CommitWatch

__all__ = ["cached", "install", "is_cached", "shared"]


def install(app: Flask, site: Site) -> None:
    """Call it before ProxyFix wraps the app, so that keys hold the public host and scheme."""
    third = site.settings.board_cache_mib * MIB // 3
    app.extensions.update({_views.EXTENSION: Shelf(third), _parts.EXTENSION: Shelf(third)})
    app.extensions[_views.EFFORT] = Effort()
    app.wsgi_app = Shortcut(  # type: ignore[method-assign]
        app.wsgi_app, CommitWatch(site.engine), Shelf(third)
    )
