"""A person plays a benchmark's `dev` episodes, over the same protocol as an agent."""

import secrets

from apiflask import APIBlueprint
from flask import Response, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from worldboard.app import _gzipped
from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.errors import InputError
from worldboard.store.leaderboards import boards
from worldboard.store.playing import plays
from worldboard.store.versions import benchmarks

pages = APIBlueprint("plays", __name__, enable_openapi=False)

_BROWSER_KEY = "player"


class _Call(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    tool: str
    args: dict[str, bool | int | FiniteFloat | str] = {}


class _Batch(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    after: int = Field(ge=0, le=10**9)
    """How many calls the browser has seen answered."""
    calls: list[_Call] = Field(min_length=1)


@pages.get("/benchmarks/<slug>/play")
@pages.get("/benchmarks/<slug>/v<int:version>/play")
def lobby(slug: str, version: int | None = None) -> str:
    site = current_site()
    benchmark = benchmarks.get(site, slug, version)
    return render_template(
        "lobby.html",
        benchmark=benchmark,
        playable=plays.playable(site, benchmark),
        humans=boards.read(site, slug, benchmark.version, limit=0).humans,
    )


@pages.post("/benchmarks/<slug>/v<int:version>/play")
def begin(slug: str, version: int) -> ResponseReturnValue:
    session.setdefault(_BROWSER_KEY, secrets.token_hex(16))
    id = plays.begin(current_site(), _player(), slug, version)
    return redirect(url_for(".play", id=id), 303)


@pages.get("/plays/<id>")
def play(id: str) -> str:
    site = current_site()
    shown = plays.get(site, _player(), id)
    benchmark = benchmarks.get(site, shown.benchmark, shown.version)
    template = "verdict.html" if shown.ending else "play.html"
    return render_template(template, play=shown, benchmark=benchmark)


@pages.get("/plays/<id>/transcript")
def transcript(id: str) -> Response:
    return _gzipped.respond(plays.transcript(current_site(), _player(), id), _gzipped.JSON_LINES)


@pages.post("/plays/<id>/transcript")
def add_calls(id: str) -> Response:
    try:
        batch = _Batch.model_validate_json(request.get_data())
    except ValidationError:
        raise InputError(
            'The body is no batch of calls. Send {"after": 0, "calls": [{"tool": "quit"}]}.'
        ) from None
    calls = [call.model_dump() for call in batch.calls]
    packed = plays.add_calls(current_site(), _player(), id, batch.after, calls)
    return _gzipped.respond(packed, _gzipped.JSON_LINES)


def _player() -> plays.Player:
    return plays.Player(session.get(_BROWSER_KEY, ""), visitor())
