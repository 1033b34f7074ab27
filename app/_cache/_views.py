"""Lets a view render only when a board has changed. Flask has checked the caller by then."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast

from flask import Response, current_app, g, make_response, request, session

from worldboard.app._cache._answers import OFFER, Offer, Rendering
from worldboard.app._cache._shelf import Shelf
from worldboard.app._callers import reader, visitor
from worldboard.app._current import current_site
from worldboard.store import board_stamps
from worldboard.store.accounts import Account

EXTENSION = "worldboard.renderings"

_UNCHECKED_SECONDS = 1
"""For what ages with no commit and at no stated time, such as a worker's last sign of life."""
KEPT_SECONDS = 60
"""So that even a row that was edited by hand shows."""
_CHOOSE_A_VIEW = ("family", "world", "group", "aggregate", "sealed")

_View = TypeVar("_View", bound=Callable[..., Any])
Progress = Callable[[str], object]


@dataclass(frozen=True)
class _Kept:
    rendering: Rendering
    state: object
    until: float


def cached(progress: Progress | None = None) -> Callable[[_View], _View]:
    """For a view that shows boards, and depends on its reader only for drafts and the masthead.

    It goes below `input`. `progress` gives what the view shows of a slug's unfinished submissions.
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
    slug, query = arguments.get("slug"), arguments.get("query")

    def read_state() -> tuple[board_stamps.Stamp, object]:
        stamp = read_stamp(slug, query)
        return stamp, progress(str(slug)) if progress and stamp.is_busy else None

    started = time.time()
    stamp, _ = state = read_state()
    if arguments.get("version", getattr(query, "version", None)) in stamp.drafts:
        return render()

    is_page = "bearer" not in g
    caller = visitor() if is_page else reader()
    is_personal = is_page and (caller is not None or "_flashes" in session)
    cookie = repr(dict(session))
    key = request.base_url, repr(query), (repr(caller), cookie) if is_personal else None
    shelf: Shelf[_Kept] = current_app.extensions[EXTENSION]
    with shelf.turn(key):
        kept = shelf.get(key)
        if kept is None or kept.state != state or kept.until <= started:
            response = render()
            if response.status_code != 200:
                return response
            rendering = Rendering(response.get_data(), list(response.headers), "csrf_token" in g)
            kept = _Kept(rendering, state, started + KEPT_SECONDS)
            is_for_all = is_personal or not rendering.holds_secret
            # A board that changed meanwhile may be in the rendering, and then change back.
            if is_for_all and repr(dict(session)) == cookie and read_state() == state:
                _keep(shelf, key, kept)
        else:
            _keep(shelf, key, kept)

    _offer(kept.rendering, min(started + _UNCHECKED_SECONDS, kept.until), stamp, caller)
    response = Response(kept.rendering.body, headers=kept.rendering.headers)
    is_private = caller is not None or is_personal or kept.rendering.holds_secret
    response.headers["Cache-Control"] = "private, no-cache" if is_private else "no-cache"
    response.vary.update(["Accept-Encoding", "Cookie", *(() if is_page else ["Authorization"])])
    return response


def _offer(
    rendering: Rendering, until: float, stamp: board_stamps.Stamp, caller: Account | None
) -> None:
    token_id = caller.token_id if caller else None
    token_end = None if token_id is None else board_stamps.end_of_token(current_site(), token_id)
    until = min([until, *(each.timestamp() for each in (stamp.next_closing, token_end) if each)])
    is_logged_in = caller is not None and token_id is None
    request.environ[OFFER] = Offer(rendering, request.endpoint or "", until, is_logged_in)


def _keep(shelf: Shelf[_Kept], key: Hashable, kept: _Kept) -> None:
    shelf.put(key, kept, len(kept.rendering.body))
