"""Lets a view render only when a board has changed. Flask has checked the caller by then."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, TypeVar, cast

from flask import Response, current_app, g, make_response, request, session

from worldboard.app._cache._answers import OFFER, Offer, Rendering
from worldboard.app._cache._effort import Effort
from worldboard.app._cache._shelf import Shelf
from worldboard.app._callers import reader, visitor
from worldboard.app._current import current_site
from worldboard.store.identity.accounts import Account
from worldboard.store.leaderboards import board_stamps

EXTENSION = "worldboard.renderings"
EFFORT = "worldboard.effort"

_UNCHECKED_SECONDS = 1
"""For what ages with no commit and at no stated time, such as a worker's last sign of life."""
KEPT_SECONDS = 60
"""So that even a row that was edited by hand shows."""
_CHOOSE_A_VIEW = ("family", "world", "group", "aggregate", "sealed")

_View = TypeVar("_View", bound=Callable[..., Any])
Progress = Callable[[str | None], object]


@dataclass(frozen=True)
class _Kept:
    rendering: Rendering
    stamp: board_stamps.Stamp | None
    progress: object
    checked: float
    until: float


@dataclass(frozen=True)
class _Sources:
    """What one view is drawn from."""

    slug: str | None
    query: object
    read_progress: Progress | None

    def stamp(self) -> board_stamps.Stamp:
        stamp = read_stamp(self.slug, self.query)
        return stamp if self.read_progress else replace(stamp, unfinished=None)

    def progress(self, stamp: board_stamps.Stamp) -> object:
        if self.read_progress is None or stamp.unfinished is None:
            return None
        return self.read_progress(self.slug)


def cached(progress: Progress | None = None) -> Callable[[_View], _View]:
    """For a view that shows boards, and depends on its reader only for drafts and the masthead.

    It goes below `input`, and answers 200 or raises.
    `progress` gives what the view shows of a slug's unfinished submissions, or with no slug of
    the site's own.
    """

    def decorate(view: _View) -> _View:
        @wraps(view)
        def answer(**arguments: Any) -> Response:
            return _answer(lambda: make_response(view(**arguments)), arguments, progress)

        answer.is_cached = True  # type: ignore[attr-defined]
        return cast(_View, answer)

    return decorate


def is_cached(view: Callable[..., Any]) -> bool:
    return hasattr(view, "is_cached")


def read_stamp(slug: str | None, query: object) -> board_stamps.Stamp:
    other_views = any(getattr(query, name, None) for name in _CHOOSE_A_VIEW)
    return board_stamps.read(current_site(), slug, other_views=other_views)


def _answer(
    render: Callable[[], Response], arguments: dict[str, Any], progress: Progress | None
) -> Response:
    started, query = time.time(), arguments.get("query")
    sources = _Sources(arguments.get("slug"), query, progress)
    stamp = sources.stamp()
    if arguments.get("version", getattr(query, "version", None)) in stamp.drafts:
        return render()

    is_page = "bearer" not in g
    caller = visitor() if is_page else reader()
    is_personal = is_page and (caller is not None or "_flashes" in session)
    cookie = repr(dict(session))
    key = request.base_url, repr(query), (repr(caller), cookie) if is_personal else None
    shelf: Shelf[_Kept] = current_app.extensions[EXTENSION]
    with shelf.turn(key):
        kept = _refreshed(shelf.get(key), render, sources, stamp, started)
        is_for_key = is_personal or not kept.rendering.holds_secret
        if is_for_key and repr(dict(session)) == cookie:
            shelf.put(key, kept, len(kept.rendering.body))

    _offer(kept.rendering, min(kept.checked + _UNCHECKED_SECONDS, kept.until), stamp, caller)
    response = Response(kept.rendering.body, headers=kept.rendering.headers)
    is_private = caller is not None or is_personal or kept.rendering.holds_secret
    response.headers["Cache-Control"] = "private, no-cache" if is_private else "no-cache"
    response.vary.update(["Accept-Encoding", "Cookie", *(() if is_page else ["Authorization"])])
    return response


def _refreshed(
    kept: _Kept | None,
    render: Callable[[], Response],
    sources: _Sources,
    stamp: board_stamps.Stamp,
    started: float,
) -> _Kept:
    if kept and kept.stamp and started < kept.checked <= time.time():
        # Another thread has looked since this one came, so `stamp` may be the older.
        return kept
    if kept and (kept.stamp != stamp or kept.until <= started):
        kept = None
    effort: Effort = current_app.extensions[EFFORT]
    # Counts of episodes move many times a second. A crowd must not keep a process rendering them.
    if (
        kept
        and stamp.unfinished
        and effort.is_spent
        and started < kept.checked + _UNCHECKED_SECONDS
    ):
        return kept
    with effort.spending() if kept and stamp.unfinished else nullcontext():
        progress = sources.progress(stamp)
        if kept and kept.progress == progress:
            return replace(kept, checked=started)
        response = render()
        rendering = Rendering(response.get_data(), list(response.headers), "csrf_token" in g)
        # What changed meanwhile may be in the rendering, and then change back.
        return _Kept(
            rendering,
            stamp if sources.stamp() == stamp else None,
            progress if sources.progress(stamp) == progress else object(),
            checked=started,
            until=started + KEPT_SECONDS,
        )


def _offer(
    rendering: Rendering, until: float, stamp: board_stamps.Stamp, caller: Account | None
) -> None:
    token_id = caller.token_id if caller else None
    token_end = None if token_id is None else board_stamps.end_of_token(current_site(), token_id)
    until = min([until, *(each.timestamp() for each in (stamp.next_closing, token_end) if each)])
    is_logged_in = caller is not None and token_id is None
    request.environ[OFFER] = Offer(rendering, request.endpoint or "", until, is_logged_in)
