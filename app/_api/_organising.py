"""What an organiser does with versions. Every call needs an organiser's token."""

from typing import Any

from apiflask import APIBlueprint
from flask import url_for

from worldboard.app import _bodies, _orders
from worldboard.app._api._guards import Guard, guard
from worldboard.app._api._openapi import json_body
from worldboard.app._callers import organiser
from worldboard.app._current import current_site
from worldboard.errors import ConflictError
from worldboard.schemas import (
    Assessment,
    Benchmark,
    DataImport,
    DataImportList,
    DraftOrder,
    ImportOrder,
    RerunOrder,
    Reruns,
    Retirement,
    RetirementOrder,
    Snapshot,
    SnapshotOrder,
    Terms,
)
from worldboard.store.versions import assessments, imports, lifecycle, notices, reruns, snapshots

api = APIBlueprint("organising_api", __name__, tag="Organising")


_VERSION = "/benchmarks/<slug>/versions/<int:version>"
_NO_VERSION = {404: "There is no such benchmark or version."}
_BAD_FIELD = {422: "A field is missing or wrong."}
_IMPORTS_LISTED = 100
_FILE = {
    "type": "string",
    "format": "binary",
    "description": "A zip or tar of what `worldboard benchmark import` takes.",
}
_TOML = _FILE | {"description": "A benchmark.toml. It goes before one in the archive."}


def _for_organisers(causes: dict[int, str], body: dict[str, Any] | None = None) -> Guard:
    return guard(api, organiser, {403: "The token is no organiser's."} | causes, body)


def _import_form() -> dict[str, Any]:
    schema = ImportOrder.model_json_schema()
    schema["properties"] = {"file": _FILE, "toml": _TOML} | schema["properties"]
    return {"required": True, "content": {"multipart/form-data": {"schema": schema}}}


@api.post("/imports")
@api.output(DataImport, status_code=202, description="It is queued.")
@_for_organisers(
    {
        400: "The body is cut short.",
        404: "No shipped benchmark has that slug.",
        413: "The file is past the site's limit.",
        415: "The body is not multipart/form-data.",
    }
    | _BAD_FIELD,
    _import_form(),
)
def order_draft() -> tuple[DataImport, dict[str, str]]:
    """Have a worker make a draft, from an upload, a hub id or a shipped benchmark

    If the data is at fault, the import fails and `error` says why. With `dry_run`, no draft is
    made, and the import's `report` says whether it could rank.
    """
    _bodies.read_upload_form(second_file=True)
    ordered = _orders.order_import()
    return ordered, {"Location": url_for(".get_import", import_id=ordered.id)}


@api.get("/imports")
@api.output(DataImportList, description=f"The latest {_IMPORTS_LISTED}, newest first.")
@_for_organisers({})
def list_imports() -> DataImportList:
    """List orders for drafts"""
    return DataImportList(items=imports.recent(current_site(), _IMPORTS_LISTED))


@api.get("/imports/<int:import_id>")
@api.output(DataImport, description="The import as it stands.")
@_for_organisers({404: "There is no such import."})
def get_import(import_id: int) -> DataImport:
    """Follow an order for a draft"""
    return imports.get(current_site(), import_id)


@api.post("/imports/<int:import_id>/draft")
@api.output(DataImport, status_code=202, description="It is queued, as another import.")
@_for_organisers(
    {404: "There is no such import.", 409: "It is no dry run that has succeeded."} | _BAD_FIELD,
    json_body(DraftOrder),
)
def draft_from_dry_run(import_id: int) -> tuple[DataImport, dict[str, str]]:
    """Have a worker make the draft that a dry run tried, from the same upload"""
    ordered = imports.order_draft_of(current_site(), import_id, _orders.from_json(DraftOrder))
    return ordered, {"Location": url_for(".get_import", import_id=ordered.id)}


@api.get(f"{_VERSION}/assessment")
@api.output(Assessment, description="A dry run's verdict.")
@_for_organisers(_NO_VERSION)
def assess_version(slug: str, version: int) -> Assessment:
    """Learn whether a version can rank, from its baselines and a draft's trials"""
    return assessments.of_version(current_site(), slug, version)


@api.patch(_VERSION)
@api.output(Benchmark, description="The version, on its new terms.")
@_for_organisers(_NO_VERSION | _BAD_FIELD | {409: "It has closed."}, json_body(Terms))
def set_terms(slug: str, version: int) -> Benchmark:
    """Set a version's closing date, quotas or conditions

    A field that is left out stays as it is.
    """
    return lifecycle.set_terms(current_site(), slug, version, _orders.from_json(Terms))


@api.post(f"{_VERSION}/publish")
@api.output(Benchmark, description="It is public.")
@_for_organisers(_NO_VERSION | {409: "It is no draft, is past its date, or clashes with another."})
def publish_draft(slug: str, version: int) -> Benchmark:
    """Publish a draft, with the submissions that it has"""
    return lifecycle.publish(current_site(), slug, version)


@api.post(f"{_VERSION}/discard")
@api.output(Benchmark, description="The draft as it was.")
@_for_organisers(_NO_VERSION | {409: "It is no draft."})
def discard_draft(slug: str, version: int) -> Benchmark:
    """Delete a draft and its submissions"""
    return lifecycle.discard(current_site(), slug, version)


@api.post(f"{_VERSION}/close")
@api.output(Benchmark, description="It is closed for good.")
@_for_organisers(_NO_VERSION | {409: "It is a draft, or has closed."})
def close_version(slug: str, version: int) -> Benchmark:
    """Close a version now, which shows its sealed scores"""
    return lifecycle.close(current_site(), slug, version)


@api.get(f"{_VERSION}/retire")
@api.output(Retirement, description="What would follow.")
@_for_organisers(_NO_VERSION | {409: "It is a draft, or is retired."})
def preview_retirement(slug: str, version: int) -> Retirement:
    """Learn what retiring a version would make public"""
    return notices.retirement(current_site(), slug, version)


@api.post(f"{_VERSION}/retire")
@api.output(Benchmark, description="It is retired.")
@_for_organisers(
    _NO_VERSION | _BAD_FIELD | {409: "It is a draft or retired, or `confirm` is not true."},
    json_body(RetirementOrder),
)
def retire_version(slug: str, version: int) -> Benchmark:
    """Close a version, and make its hidden episodes and their worlds public"""
    if not _orders.from_json(RetirementOrder).confirm:
        notice = " ".join(notices.before(current_site(), slug, version, "retire"))
        raise ConflictError(f'{notice} Nothing was done. To go ahead, send {{"confirm": true}}.')
    return lifecycle.retire(current_site(), slug, version)


@api.post(f"{_VERSION}/reruns")
@api.output(Reruns, status_code=202, description="They are queued.")
@_for_organisers(
    _NO_VERSION | _BAD_FIELD | {409: "It has closed, or is its own source."}, json_body(RerunOrder)
)
def rerun_submissions(slug: str, version: int) -> Reruns:
    """Score another version's uploads on this one

    They cost no quota, and private ones stay private. A repeat queues only what is missing.
    """
    return reruns.queue(current_site(), slug, version, _orders.from_json(RerunOrder))


@api.post(f"{_VERSION}/snapshots")
@api.output(Snapshot, status_code=201, description="It is kept for good.")
@_for_organisers(
    {403: "The token is no organiser's, or the board is still sealed."}
    | _NO_VERSION
    | _BAD_FIELD
    | {409: "It is a draft, or its board is not settled yet."},
    json_body(SnapshotOrder),
)
def take_snapshot(slug: str, version: int) -> tuple[Snapshot, dict[str, str]]:
    """Freeze a board at a permanent address"""
    taken = snapshots.take(current_site(), slug, version, _orders.from_json(SnapshotOrder))
    return taken, {"Location": url_for("versions_api.get_snapshot", id=taken.id)}
