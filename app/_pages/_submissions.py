"""What a researcher uses: the upload form and a submission's page."""

from collections.abc import Mapping
from contextlib import suppress

from apiflask import APIBlueprint
from flask import Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import ServiceUnavailable

from worldboard import language_model
from worldboard.app import _bodies, _handing_in, _problems
from worldboard.app._callers import login_required, member, visitor
from worldboard.app._current import current_site
from worldboard.app._security import csrf
from worldboard.errors import InputError, PlatformError, TooLargeError
from worldboard.schemas import PlayedEpisode, View
from worldboard.store import registries
from worldboard.store.identity import teams
from worldboard.store.leaderboards import boards
from worldboard.store.models import model_keys
from worldboard.store.submitting import episodes, status, submissions, uploads
from worldboard.store.versions import benchmarks, wording
from worldboard.tracks import Episode

pages = APIBlueprint("submissions", __name__, enable_openapi=False)

_LOGS_SHOWN = 3
_LOG_TAIL_CHARACTERS = 4000


@pages.get("/benchmarks/<slug>/submit")
@login_required
def upload_form(slug: str) -> str:
    return _render_form(slug, typed={})


@pages.post("/benchmarks/<slug>/submit")
@login_required
def upload(slug: str) -> ResponseReturnValue:
    typed: Mapping[str, str] = {}
    try:
        _bodies.read_upload_form()
        csrf.protect()
        typed = request.form
        answer = _handing_in.submit(member(), slug)
    except (InputError, ServiceUnavailable) as error:
        if _problems.wants_json():
            raise
        if isinstance(error, ServiceUnavailable):
            return _render_form(slug, typed, error.description), 503
        return _render_form(slug, typed, str(error)), _problems.status_of(error)
    again = "extended" if answer.added_conditions else "again" if answer.duplicate else None
    return redirect(url_for(".submission", id=answer.id, sent=again), 303)


@pages.post("/uploads")
@login_required
def begin_upload() -> Response:
    begun = _handing_in.begin_upload(member())
    return Response(begun.model_dump_json(), mimetype="application/json")


@pages.put("/uploads/<id>/parts/<int:position>")
@login_required
def put_part(id: str, position: int) -> Response:
    _bodies.allow_part()
    csrf.protect()
    stored = _handing_in.put_part(member(), id, position)
    return Response(stored.model_dump_json(), mimetype="application/json")


# The check parses the form, which no stranger may make us do. So these run it, after log-in.
csrf.exempt(upload)
csrf.exempt(put_part)


@pages.get("/submissions/<id>")
def submission(id: str) -> str:
    site = current_site()
    shown = status.get(site, id, visitor())
    played = episodes.visible(site, visitor(), id)
    benchmark = benchmarks.get(site, shown.benchmark, shown.version, visitor())
    return render_template(
        "submission.html",
        submission=shown,
        benchmark=benchmark,
        summary=wording.summary_of_kit(benchmark.track, shown.name) if shown.baseline else None,
        entry=boards.entry_of(site, id) if shown.result else None,
        final=boards.entry_of(site, id, View(sealed=True)) if shown.sealed_result else None,
        sent=request.args.get("sent"),
        episodes=played,
        logs=_log_tails(id, played),
        may_manage=submissions.may_manage(site, visitor(), id),
    )


@pages.post("/submissions/<id>/conditions")
@login_required
def add_conditions(id: str) -> ResponseReturnValue:
    if not (ticked := request.form.getlist("condition")):
        raise InputError("No condition was chosen. Go back, and tick at least one.")
    submissions.add_conditions(current_site(), member(), id, ticked)
    return redirect(url_for(".submission", id=id), 303)


@pages.post("/submissions/<id>/cancel")
@login_required
def cancel(id: str) -> ResponseReturnValue:
    submissions.cancel(current_site(), member(), id)
    return redirect(url_for(".submission", id=id), 303)


@pages.post("/submissions/<id>/publish")
@login_required
def publish(id: str) -> ResponseReturnValue:
    submissions.publish(current_site(), member(), id)
    return redirect(url_for(".submission", id=id), 303)


@pages.post("/submissions/<id>/withdraw")
@login_required
def withdraw(id: str) -> ResponseReturnValue:
    submissions.withdraw(current_site(), member(), id)
    return redirect(url_for(".submission", id=id), 303)


@pages.app_template_filter()
def episode_title(played: PlayedEpisode, unit: str) -> str:
    """As the command line and the evidence name it."""
    named = played.model_dump(include={"split", "task", "family", "run", "condition"})
    return Episode(**named, agent_seed=0, files=()).title(unit)


def _render_form(slug: str, typed: Mapping[str, str], error: str | None = None) -> str:
    site = current_site()
    return render_template(
        "upload.html",
        benchmark=benchmarks.get(site, slug, request.args.get("version", type=int), member()),
        teams=teams.of_user(site, member().id),
        models=_listed_models(),
        registries=registries.offered(site.settings),
        interrupted=uploads.interrupted(site, member()),
        settings=site.settings,
        too_large=TooLargeError.past(site.settings.max_upload_mib),
        typed=typed,
        ticked=request.form.getlist("condition") if typed else (),
        error=error,
    )


def _listed_models() -> list[str]:
    """None while the organiser's list is broken, so that files can still be sent."""
    with suppress(PlatformError):
        return language_model.listed(model_keys.config_of(current_site()))
    return []


def _log_tails(id: str, played: list[PlayedEpisode]) -> list[tuple[PlayedEpisode, str]]:
    """Lost episodes come first, and the end of a log is where a traceback is."""
    logged = sorted((each for each in played if each.has_log), key=lambda each: not each.fault)
    tails = []
    for episode in logged[:_LOGS_SHOWN]:
        log = episodes.log(current_site(), visitor(), id, episode.position)
        cut = "…" if len(log) > _LOG_TAIL_CHARACTERS else ""
        tails.append((episode, cut + log[-_LOG_TAIL_CHARACTERS:]))
    return tails
