"""The organiser's area: making drafts, and each later step of a version."""

from collections.abc import Callable, Mapping
from functools import wraps

from apiflask import APIBlueprint
from flask import Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from worldboard.app import _bodies, _orders, _problems
from worldboard.app._callers import organiser
from worldboard.app._current import current_site
from worldboard.app._security import csrf
from worldboard.errors import ConflictError, InputError, TooLargeError
from worldboard.publishing import FILE_NAME, template_text
from worldboard.schemas import DataImport, DraftOrder, RerunOrder, SnapshotOrder, Terms
from worldboard.store.versions import (
    assessments,
    benchmarks,
    history,
    imports,
    lifecycle,
    notices,
    reruns,
    snapshots,
)
from worldboard.store.versions.lifecycle import Step
from worldboard.tracks import all_tracks, shipped_benchmarks

pages = APIBlueprint("organising", __name__, url_prefix="/organise", enable_openapi=False)

_Action = Callable[[str, int], ResponseReturnValue]

_VERSION = "/<slug>/v<int:version>"
_STEP = f"{_VERSION}/<any(publish, discard, close, retire):step>"
_STEPS = {
    "publish": (lifecycle.publish, "published"),
    "discard": (lifecycle.discard, "discarded"),
    "close": (lifecycle.close, "closed"),
    "retire": (lifecycle.retire, "retired"),
}
_IMPORTS_SHOWN = 10


@pages.before_request
def _for_organisers_only() -> None:
    organiser()


@pages.get("")
def overview() -> str:
    site = current_site()
    # Read first, so that a draft made meanwhile is listed by the time its import shows as done.
    orders = imports.recent(site, _IMPORTS_SHOWN)
    return render_template(
        "organising/overview.html", imports=orders, versions=history.everything(site)
    )


@pages.get("/new")
def draft_form() -> str:
    return _render_draft_form(typed={})


@pages.post("/new")
def order_draft() -> ResponseReturnValue:
    typed: Mapping[str, str] = {}
    try:
        _bodies.read_upload_form(second_file=True)
        csrf.protect()
        typed = request.form
        ordered = _orders.order_import()
    except InputError as error:
        if _problems.wants_json():
            raise
        return _render_draft_form(typed, error), _problems.status_of(error)
    return _follow(ordered)


# The check parses the form, which no stranger may make us do. So the view runs it, after log-in.
csrf.exempt(order_draft)


@pages.get(f"/{FILE_NAME}")
def template() -> Response:
    saving = {"Content-Disposition": f"attachment; filename={FILE_NAME}"}
    return Response(template_text(), mimetype="application/toml", headers=saving)


@pages.get("/dry-runs/<int:import_id>")
def dry_run(import_id: int) -> ResponseReturnValue:
    order = imports.get(current_site(), import_id)
    if not order.dry_run:
        return _follow(order)
    return render_template("organising/dry_run.html", order=order)


@pages.post("/dry-runs/<int:import_id>")
def draft_from_dry_run(import_id: int) -> ResponseReturnValue:
    site, order = current_site(), _orders.from_form(DraftOrder)
    # The page has a box only if baselines were tried, and a box that is not ticked sends nothing.
    if (report := imports.get(site, import_id).report) and report.trials:
        order = DraftOrder(baselines=bool(order.baselines))
    return _follow(imports.order_draft_of(site, import_id, order))


@pages.get(_VERSION, endpoint="version")
def version_page(slug: str, version: int, error: InputError | None = None) -> str:
    site = current_site()
    terms = lifecycle.terms_of(site, slug, version)
    versions = history.versions(site, slug, drafts=True)
    benchmark = benchmarks.get_any(site, slug, version)
    is_draft = benchmark.state == "draft"
    return render_template(
        "organising/version.html",
        benchmark=next((each for each in versions if each.version == version), benchmark),
        assessment=assessments.of_draft(site, slug, version) if is_draft else None,
        is_being_played=is_draft and assessments.is_being_played(site, slug, version),
        others=[each for each in versions if each.version != version],
        terms=terms,
        settings=site.settings,
        error=error,
    )


@pages.get(_STEP)
def confirm(slug: str, version: int, step: Step) -> str:
    site = current_site()
    return render_template(
        "organising/confirm.html",
        notice=notices.before(site, slug, version, step),
        benchmark=benchmarks.get_any(site, slug, version),
        step=step,
    )


@pages.post(_STEP)
def take_step(slug: str, version: int, step: Step) -> ResponseReturnValue:
    site = current_site()
    # A discarded draft's number passes to the next, so the form names the data too.
    if request.form.get("digest") != benchmarks.get_any(site, slug, version).digest:
        raise ConflictError(
            f"This {slug} v{version} is not the one that you confirmed. Open its page again."
        )
    act, done = _STEPS[step]
    act(site, slug, version)
    flash(f"{slug} v{version} is {done}.")
    return redirect(url_for(".overview"), 303) if step == "discard" else _back(slug, version)


def _refusals_on_the_page(action: _Action) -> _Action:
    @wraps(action)
    def guarded(slug: str, version: int) -> ResponseReturnValue:
        try:
            return action(slug, version)
        except InputError as error:
            return version_page(slug, version, error), _problems.status_of(error)

    return guarded


@pages.post(f"{_VERSION}/terms")
@_refusals_on_the_page
def set_terms(slug: str, version: int) -> ResponseReturnValue:
    terms = _orders.from_form(Terms, blank_is_null=True)
    lifecycle.set_terms(current_site(), slug, version, terms)
    flash("Saved.")
    return _back(slug, version)


@pages.post(f"{_VERSION}/reruns")
@_refusals_on_the_page
def rerun(slug: str, version: int) -> ResponseReturnValue:
    done = reruns.queue(current_site(), slug, version, _orders.from_form(RerunOrder))
    flash(f"From version {done.source}: {len(done.queued)} queued, {done.skipped} here already.")
    return _back(slug, version)


@pages.post(f"{_VERSION}/snapshots")
@_refusals_on_the_page
def take_snapshot(slug: str, version: int) -> ResponseReturnValue:
    taken = snapshots.take(current_site(), slug, version, _orders.from_form(SnapshotOrder))
    return redirect(url_for("versions.snapshot", id=taken.id), 303)


def _follow(order: DataImport) -> ResponseReturnValue:
    page = url_for(".dry_run", import_id=order.id) if order.dry_run else url_for(".overview")
    return redirect(page, 303)


def _back(slug: str, version: int) -> ResponseReturnValue:
    return redirect(url_for(".version", slug=slug, version=version), 303)


def _render_draft_form(typed: Mapping[str, str], error: InputError | None = None) -> str:
    settings = current_site().settings
    return render_template(
        "organising/new.html",
        shipped=[each for _, each in shipped_benchmarks()],
        layouts=[track.import_layout for track in all_tracks() if track.import_layout],
        tracks=all_tracks(),
        settings=settings,
        too_large=TooLargeError.past(settings.max_upload_mib),
        typed=typed,
        error=error,
    )
