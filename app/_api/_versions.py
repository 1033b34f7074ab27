"""What readers learn of versions: their history, their changes, and snapshots of their boards."""

from apiflask import APIBlueprint
from flask import Response
from pydantic import BaseModel, Field

from worldboard.app._api._exports import NO_SNAPSHOT
from worldboard.app._api._openapi import problems
from worldboard.app._callers import reader
from worldboard.app._current import current_site
from worldboard.schemas import Changes, History, Snapshot
from worldboard.store.versions import history, snapshots

api = APIBlueprint("versions_api", __name__, tag="Versions")


class ChangesQuery(BaseModel):
    old: int | None = Field(
        default=None, ge=0, le=10**9, description="The published version before `new`, if left out."
    )
    new: int | None = Field(default=None, ge=0, le=10**9, description="The latest, if left out.")


@api.get("/benchmarks/<slug>/versions")
@api.output(History, description="Its versions.")
@api.doc(responses=problems({404: "There is no such benchmark."}))
def list_versions(slug: str) -> History:
    """List a benchmark's versions and their snapshots

    Only organisers see drafts.
    """
    account = reader()
    drafts = account is not None and account.is_organiser
    return History(items=history.versions(current_site(), slug, drafts=drafts))


@api.get("/benchmarks/<slug>/changes")
@api.input(ChangesQuery, location="query", arg_name="query")
@api.output(Changes, description="The differences.")
@api.doc(responses=problems({404: "There are no two such versions."}))
def get_changes(slug: str, query: ChangesQuery) -> Changes:
    """Compare two versions

    Hidden and sealed tasks are counted, and never named.
    """
    return history.changes(current_site(), slug, query.old, query.new, reader())


@api.get("/snapshots/<id>")
@api.output(Snapshot, description="The same bytes, every time.")
@api.doc(responses=NO_SNAPSHOT)
def get_snapshot(id: str) -> Response:
    """Read a snapshot of a board"""
    return Response(snapshots.stored(current_site(), id), mimetype="application/json")
