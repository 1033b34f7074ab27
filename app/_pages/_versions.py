"""What readers see of versions: their history, their changes, and snapshots of their boards."""

from apiflask import APIBlueprint
from flask import render_template

from worldboard.app._api._versions import ChangesQuery
from worldboard.app._callers import visitor
from worldboard.app._current import current_site
from worldboard.schemas import VersionRecord
from worldboard.store.versions import history, snapshots

pages = APIBlueprint("versions", __name__, enable_openapi=False)


@pages.get("/benchmarks/<slug>/versions", endpoint="history")
def history_of(slug: str) -> str:
    return render_template("versions/history.html", versions=_versions(slug))


@pages.get("/benchmarks/<slug>/changes")
@pages.input(ChangesQuery, location="query", arg_name="query")
def changes(slug: str, query: ChangesQuery) -> str:
    found = history.changes(current_site(), slug, query.old, query.new, visitor())
    return render_template("versions/changes.html", changes=found, versions=_versions(slug))


@pages.get("/snapshots/<id>")
def snapshot(id: str) -> str:
    return render_template("versions/snapshot.html", snapshot=snapshots.get(current_site(), id))


def _versions(slug: str) -> list[VersionRecord]:
    account = visitor()
    drafts = account is not None and account.is_organiser
    return history.versions(current_site(), slug, drafts=drafts)
